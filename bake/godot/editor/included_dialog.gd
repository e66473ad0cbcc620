@tool
extends ConfirmationDialog
## Asks where a value from an included file is to be changed.

const RigSession := preload("session.gd")
const _TEXT := """This value comes from %s, line %d,
which other characters may include too."""

# The document that waits for the answer.
var _asker: Node


func _init(session: RigSession) -> void:
	title = "Value from an Included File"
	ok_button_text = "Change for This Character"
	add_button("Change for All", true, "edit")
	session.asked.connect(_ask)
	confirmed.connect(_answer.bind("override"))
	canceled.connect(_answer.bind(""))
	custom_action.connect(_answer)


func _ask(document: Node, file: String, line: int) -> void:
	_asker = document
	dialog_text = _TEXT % [ProjectSettings.localize_path(file), line]
	popup_centered()


func _answer(included: String) -> void:
	hide()
	_asker.decide(included)
