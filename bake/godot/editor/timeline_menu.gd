@tool
extends PopupMenu
## Adds windows, events and the pin to the state, and removes them.

const RigDocument := preload("document.gd")
const RigEntry := preload("entry.gd")
const RigSession := preload("session.gd")
const RigWidgets := preload("widgets.gd")
const _USUAL_TICKS := 6

var _session: RigSession
var _actions: Array[Callable] = []


func _init(session: RigSession) -> void:
	_session = session
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	id_pressed.connect(func(id: int) -> void: _actions[id].call())


## Opens on what can be done on that tick of a lane.
func offer(kind: String, tick: int, at: Vector2) -> void:
	_list(kind, tick, 0)
	if _session.selection:
		_add_action("Remove", "Remove", _session.remove_selected)
	popup(Rect2i(at, Vector2i.ZERO))


## Adds one, or opens if there is a choice of what to add. 0 ticks means a usual length.
func add_or_offer(kind: String, tick: int, ticks: int, at: Vector2) -> void:
	_list(kind, tick, ticks)
	if _actions.size() == 1:
		_actions[0].call()
	else:
		popup(Rect2i(at, Vector2i.ZERO))


func _list(kind: String, tick: int, ticks: int) -> void:
	clear()
	_actions = []
	var left := _session.take.playheads.size() - tick
	var window := {start = tick, ticks = ticks if ticks else clampi(left, 1, _USUAL_TICKS)}
	var key := _session.state_key() + [kind]
	match kind:
		"hits":
			for prop: String in _session.document.at(["props"], {}):
				_offer_item(key, window.merged({prop = prop}), " on " + prop)
			_offer_item(key, window, " on the Striking Limb")
		"invulnerable":
			_offer_item(key, window)
		"cancel":
			_offer_item(key, window.merged({into = "*"}))
		"events":
			_offer_item(key, {tick = tick, name = "event"})
		"pin":
			_add_action("Add", "Pin Here", _pin.bind(key, tick))


func _offer_item(key: Array, table: Dictionary, where := "") -> void:
	var title := "Add " + RigEntry.title_of(key)
	_add_action("Add", title + where, _session.add_item.bind(title, key, table))


func _add_action(icon_name: String, text: String, action: Callable) -> void:
	add_icon_item(RigWidgets.icon(icon_name), text, _actions.size())
	_actions.append(action)


func _pin(key: Array, tick: int) -> void:
	var pin: Dictionary = _session.document.at(key, {}).merged({tick = tick}, true)
	_session.document.edit("Set Pin", [RigDocument.setting(key, pin)])
	_session.select(key)
