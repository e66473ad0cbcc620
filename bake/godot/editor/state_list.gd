@tool
extends VBoxContainer
## The character's states and moves, with a filter.

## The user has clicked one.
signal picked

const RigSession := preload("session.gd")
const RigWidgets := preload("widgets.gd")

var filter := LineEdit.new()
var tree := RigWidgets.list()

var _session: RigSession
# The rows' names and icons, so that a rebuild that changes none leaves the list as it is scrolled.
var _listed := []


func _init(session: RigSession) -> void:
	_session = session
	custom_minimum_size.x = RigWidgets.scaled(150)
	filter.placeholder_text = "Filter States"
	filter.clear_button_enabled = true
	filter.text_changed.connect(_fill.unbind(1))
	tree.item_selected.connect(_on_item_selected)
	add_child(filter)
	add_child(tree)
	session.take_changed.connect(_fill)
	theme_changed.connect(_restyle, CONNECT_DEFERRED)


func _restyle() -> void:
	filter.right_icon = RigWidgets.icon("Search")
	_listed = []
	_fill()


func _fill() -> void:
	if _session.character == null:
		return
	var rows := []
	var words := Array(filter.text.split(" ", false))
	for name: String in _session.character.sidecar.states:
		var state := _session.character.state(name)
		if words.all(func(word: String) -> bool: return name.containsn(word)):
			rows.append([name, "Moves" if state.get("is_move") else "States", _icon_of(state)])
	if rows != _listed:
		_listed = rows
		tree.clear()
		tree.create_item()
		var headings := {}
		for row: Array in rows:
			if not headings.has(row[1]):
				headings[row[1]] = RigWidgets.heading(tree, row[1])
			RigWidgets.row(headings[row[1]], row[0], row[2], row[0])
	if tree.get_selected() == null or tree.get_selected().get_metadata(0) != _session.state:
		RigWidgets.select_row(tree, _session.state)


static func _icon_of(state: Dictionary) -> String:
	if state.get("hits"):
		return "CapsuleShape3D"
	return "Animation" if state.loop == "none" else "Loop"


func _on_item_selected() -> void:
	_session.show_state(tree.get_selected().get_metadata(0))
	picked.emit()
