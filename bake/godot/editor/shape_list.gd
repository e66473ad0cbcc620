@tool
extends VBoxContainer
## The character's props and hurtboxes, and the buttons that add, remove and fit hurtboxes.

const RigSession := preload("session.gd")
const RigStage := preload("stage.gd")
const RigWidgets := preload("widgets.gd")

var tree := RigWidgets.list()
var fit_button: Button

var _session: RigSession
var _stage: RigStage
var _add_button: Button
var _remove: Button
var _listed := []


func _init(session: RigSession, stage: RigStage) -> void:
	name = "Shapes"
	_session = session
	_stage = stage
	var bar := HBoxContainer.new()
	var shown := RigWidgets.tool_button(
		"GuiVisibilityVisible", "Draw the hurtboxes.", _toggle_drawn
	)
	shown.toggle_mode = true
	shown.button_pressed = true
	_add_button = RigWidgets.tool_button("Add", "Add a hurtbox.", _add)
	_remove = RigWidgets.tool_button("Remove", "Remove the hurtbox.", session.remove_selected)
	fit_button = RigWidgets.tool_button(
		"CapsuleShape3D", "Replace the hurtboxes by ones that fit the mesh.", _fit, "Fit"
	)
	for button: Button in [_add_button, _remove, shown, fit_button]:
		bar.add_child(button)
	add_child(bar)
	add_child(tree)
	tree.item_selected.connect(func() -> void: session.select(tree.get_selected().get_metadata(0)))
	tree.gui_input.connect(_on_tree_input)
	session.document_changed.connect(_fill)
	session.selection_changed.connect(_show_selection)


func _fill() -> void:
	if _session.character == null:
		return
	# With none written, it has the standard ones, and a first would replace them all.
	_add_button.disabled = not _session.document.at(["hurtboxes"])
	var rows := []
	for prop: String in _session.document.at(["props"], {}):
		rows.append([prop, ["props", prop]])
	for hurtbox in _session.character.rules.hurtboxes:
		if _session.document.at(["hurtboxes", hurtbox.index]) != null:
			rows.append([hurtbox.name, ["hurtboxes", hurtbox.index]])
	if rows != _listed or tree.get_root() == null:
		_listed = rows
		tree.clear()
		var root := tree.create_item()
		for row: Array in rows:
			var is_prop: bool = row[1][0] == "props"
			RigWidgets.row(
				root, row[0], "BoneAttachment3D" if is_prop else "CapsuleShape3D", row[1]
			)
		if _session.document.values and _add_button.disabled:
			RigWidgets.heading(tree, "Fit hurtboxes to edit them.")
		_show_selection()


func _show_selection() -> void:
	RigWidgets.select_row(tree, _session.selection)
	_remove.disabled = _session.selection.is_empty() or _session.selection[0] != "hurtboxes"


func _on_tree_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_graph_delete"):
		_session.remove_selected()
		tree.accept_event()


# On the bone of the selected hurtbox, or else of the first.
func _add() -> void:
	var hurtboxes := _session.character.rules.hurtboxes
	var like: RefCounted = _stage.shapes().get(_session.selection, hurtboxes[0])
	_session.add_item("Add Hurtbox", ["hurtboxes"], {bone = _stage.joint_of(like.a)})


func _fit() -> void:
	_session.select([])
	_session.document.fit()


func _toggle_drawn() -> void:
	_stage.shows_hurtboxes = not _stage.shows_hurtboxes
	_stage.redraw()
