@tool
extends HFlowContainer
## The bar over the timeline: play and step, the speed, what it plays with, and the dummy.

const RigSession := preload("session.gd")
const RigWidgets := preload("widgets.gd")
const _SPEEDS := {0.1: "0.1×", 0.25: "0.25×", 0.5: "0.5×", 1.0: "1×", 2.0: "2×"}

var play_button: Button
var dummy_chooser: OptionButton

var _session: RigSession
var _tick := SpinBox.new()
var _before: OptionButton
var _on_top: OptionButton
var _blend: Array[SpinBox] = [SpinBox.new(), SpinBox.new()]


## Its shortcuts work while the focus is in [param context].
func _init(session: RigSession, context: Control) -> void:
	_session = session
	play_button = RigWidgets.tool_button("Play", "Play or pause", _toggle_playing)
	var back := RigWidgets.tool_button("PagePrevious", "A tick back", _step.bind(-1))
	var on := RigWidgets.tool_button("PageNext", "A tick on", _step.bind(1))
	# As in the Animation panel.
	_give_shortcut(play_button, KEY_D, false, context)
	_give_shortcut(back, KEY_LEFT, true, context)
	_give_shortcut(on, KEY_RIGHT, true, context)
	_tick.tooltip_text = "The tick"
	_tick.value_changed.connect(func(tick: float) -> void: session.pause_at(int(tick)))
	var speed := RigWidgets.chooser("The speed", func(value: float) -> void: session.speed = value)
	speed.custom_minimum_size.x = RigWidgets.scaled(76)
	RigWidgets.fill(speed, _SPEEDS, 1.0)
	for control: Control in [back, play_button, on, _tick, speed]:
		add_child(control)
	_before = RigWidgets.chooser("The state that it fades from", _retake_with.bind(&"before"))
	_on_top = RigWidgets.chooser("A state of another layer", _retake_with.bind(&"on_top"))
	dummy_chooser = RigWidgets.chooser("A character to try it on", session.set_dummy)
	dummy_chooser.pressed.connect(_list_dummies)
	_add_group("From", [_before])
	_add_group("Layer", [_on_top])
	_add_group("Blend", _blend)
	_add_group("Dummy", [dummy_chooser])
	for box in _blend:
		box.step = 0.01
		box.custom_arrow_step = 0.1
		box.value_changed.connect(_on_blend_changed.unbind(1))
	session.take_changed.connect(_show_take)
	session.tick_changed.connect(_show_tick)


static func _give_shortcut(button: Button, key: Key, with_ctrl: bool, context: Control) -> void:
	var press := InputEventKey.new()
	press.keycode = key
	press.command_or_control_autoremap = with_ctrl
	button.shortcut = Shortcut.new()
	button.shortcut.resource_name = button.tooltip_text
	button.shortcut.events = [press]
	button.shortcut_context = context
	button.tooltip_text = ""


func _add_group(title: String, controls: Array) -> void:
	var group := HBoxContainer.new()
	group.add_child(RigWidgets.label(title))
	for control: Control in controls:
		group.add_child(control)
	add_child(group)


func _show_take() -> void:
	var state := _session.character.state(_session.state)
	var earlier := {"": "Nothing"}
	var layered := {"": "Nothing"}
	for name: String in _session.character.sidecar.states:
		var layer: Variant = _session.character.state(name).get("layer")
		earlier[name] = name
		if layer and layer != state.get("layer"):
			layered[name] = name
	RigWidgets.fill(_before, earlier, _session.before)
	RigWidgets.fill(_on_top, layered, _session.on_top)
	_on_top.get_parent().visible = layered.size() > 1
	_show_blend(state.get("blend"))
	_list_dummies()
	_tick.set_block_signals(true)
	_tick.max_value = state.ticks - 1
	_tick.set_block_signals(false)
	_show_tick()


func _show_blend(space: Variant) -> void:
	_blend[0].get_parent().visible = space != null
	for axis in _blend.size() if space else 0:
		_blend[axis].set_block_signals(true)
		_blend[axis].visible = axis < space.dimensions
		_blend[axis].min_value = snappedf(space.bounds[0][axis], 0.01)
		_blend[axis].max_value = space.bounds[1][axis]
		_blend[axis].value = _session.blend[axis]
		_blend[axis].set_block_signals(false)


func _list_dummies() -> void:
	var dummies := {"": "None"}
	var scenes := _session.builder.scenes
	for manifest in scenes:
		if FileAccess.file_exists(scenes[manifest]):
			dummies[manifest] = scenes[manifest].get_file().trim_suffix(_session.builder.PLAYABLE)
	RigWidgets.fill(dummy_chooser, dummies, _session.dummy_manifest)


func _show_tick() -> void:
	_tick.set_value_no_signal(_session.tick)
	RigWidgets.set_icon(play_button, "Pause" if _session.is_playing else "Play")


func _toggle_playing() -> void:
	_session.is_playing = not _session.is_playing
	_show_tick()


func _step(ticks: int) -> void:
	_session.pause_at(_session.tick + ticks)


func _retake_with(state: String, role: StringName) -> void:
	_session.set(role, state)
	_session.retake()


func _on_blend_changed() -> void:
	_session.blend = Vector2(_blend[0].value, _blend[1].value)
	_session.retake()
