@tool
extends RefCounted
## Works out the `expression`s of a character's transitions, each as the condition of that name.

const RigPlayhead := preload("playhead.gd")
const RigRules := preload("rules.gd")

## By their text.
var parsed: Dictionary[String, Expression] = {}


func _init(rules: RigRules) -> void:
	for state in rules.states:
		for text in rules.states[state].expressions:
			var expression := Expression.new()
			if expression.parse(text) == OK:
				parsed[text] = expression
			else:
				var cause := expression.get_error_text()
				push_error('%s: in the expression "%s": %s' % [rules.name, text, cause])


## Only those of the current states' transitions: another may not make sense now.
func evaluate(playhead: RigPlayhead, tree: AnimationTree) -> void:
	var base := tree.get_node(tree.advance_expression_base_node)
	for text in parsed:
		playhead.conditions[text] = false
	for stack in playhead.stacks:
		for text: String in stack.playable.expressions if stack.playable else []:
			if parsed.has(text) and parsed[text].execute([], base):
				playhead.conditions[text] = true
