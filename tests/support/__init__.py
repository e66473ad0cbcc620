"""What the tests share: tiny rigs, an independent glTF evaluator, and outside tools."""
