extends RefCounted
## Plays a scene's AnimationTree as a game with no driver does: by start() and travel().

const SETTINGS: Array[String] = [
	"xfade_time", "switch_mode", "advance_mode", "advance_condition", "advance_expression"
]

var faults: Array[String] = []

var _tree: AnimationTree
var _machine: AnimationNodeStateMachine
var _tick_s: float
var _record: Callable
## By [from, to].
var _transitions: Dictionary[Array, AnimationNodeStateMachineTransition] = {}


func _init(tree: AnimationTree, tick_rate: float, record: Callable) -> void:
	_tree = tree
	_machine = tree.tree_root as AnimationNodeStateMachine
	_tick_s = 1.0 / tick_rate
	_record = record
	for i in _machine.get_transition_count() if _machine else 0:
		_transitions[_ends(i)] = _machine.get_transition(i)


## Records each transition, then each run. False if too much is missing for that.
func play(plan: Dictionary) -> bool:
	_require_states(plan.runs)
	if faults or not _compare_transitions(plan.links):
		return false
	_tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	_keep_only(plan.crossings)
	# Each transition is taken only in its own test, whatever the game's variables say.
	var advance_modes := {}
	for transition: AnimationNodeStateMachineTransition in _transitions.values():
		advance_modes[transition] = transition.advance_mode
		transition.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_ENABLED
	for crossing: Dictionary in plan.crossings:
		_cross(crossing)
	var original := _tree.tree_root
	for run: Dictionary in plan.runs:
		if run.state == null:
			var clip := AnimationNodeAnimation.new()
			clip.animation = run.track
			_play_alone(clip)
		elif _machine == null:
			_play_alone(original)
		_start(run.state if run.state != null and _machine else "only", run.at)
		_record_ticks(run.ticks)
	for transition: AnimationNodeStateMachineTransition in advance_modes:
		transition.advance_mode = advance_modes[transition]
	return true


func _require_states(runs: Array) -> void:
	if not _tree.active:
		faults.append("the AnimationTree is not active")
	for run: Dictionary in runs:
		if run.state == null:
			if not _tree.has_animation(run.track):
				faults.append('the model has no clip "%s" in Godot' % run.track)
		elif _tree.tree_root == null or (_machine and not _machine.has_node(run.state)):
			faults.append('the tree has no state "%s"' % run.state)
		else:
			_require_clips(run.state, _machine.get_node(run.state) if _machine else _tree.tree_root)


# Godot itself says nothing of a wrong clip name: the pose just freezes.
func _require_clips(state: String, node: AnimationNode) -> void:
	if node is AnimationNodeAnimation and not _tree.has_animation(node.animation):
		faults.append(
			'state "%s" plays the clip "%s", which the model lacks' % [state, node.animation]
		)
	for property in node.get_property_list():
		if property.name.ends_with("/node") and node.get(property.name):
			_require_clips(state, node.get(property.name))


# Returns whether all of them are there.
func _compare_transitions(links: Array) -> bool:
	var unexpected := _transitions.duplicate()
	var missing := 0
	for link: Dictionary in links:
		var ends := [link.from, link.to]
		if not unexpected.erase(ends):
			faults.append("the tree has no transition from %s to %s" % ends)
			missing += 1
			continue
		for setting in SETTINGS:
			var value: Variant = _transitions[ends].get(setting)
			var wanted: Variant = type_convert(link[setting], typeof(value))
			if not (is_equal_approx(value, wanted) if value is float else value == wanted):
				var words := ends + [setting, var_to_str(value), var_to_str(wanted)]
				faults.append("the transition from %s to %s has %s = %s, not %s" % words)
	for ends: Array in unexpected:
		faults.append("the tree has a transition from %s to %s, and the manifest doesn't" % ends)
	return missing == 0


# Godot looks at every transition on every tick, so those that won't be taken go.
func _keep_only(crossings: Array) -> void:
	var taken := {}
	for crossing: Dictionary in crossings:
		taken[[crossing.source.state, crossing.target.state]] = true
	for i in range(_machine.get_transition_count() - 1, -1, -1) if _machine else []:
		if not taken.has(_ends(i)) and _machine.get_transition_from(i) != &"Start":
			_machine.remove_transition_by_index(i)


func _ends(transition: int) -> Array:
	return [
		String(_machine.get_transition_from(transition)),
		String(_machine.get_transition_to(transition))
	]


func _cross(crossing: Dictionary) -> void:
	var source: Dictionary = crossing.source
	var target: Dictionary = crossing.target
	var transition := _transitions[[source.state, target.state]]
	var switch_mode := transition.switch_mode
	_set_blend_position(target.state, target.at)
	_start(source.state, source.at)
	# Wind on to two ticks before the recording, so that leaving too early would show.
	if source.ticks > 1:
		_tree.advance(_tick_s)
		_tree.advance((source.ticks - 2) * _tick_s)
	if crossing.is_automatic:
		transition.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
	_tree.advance(_tick_s)
	if not crossing.is_automatic:
		# One that waits for the end and for the game's say is taken now, like the others.
		transition.switch_mode = AnimationNodeStateMachineTransition.SWITCH_MODE_IMMEDIATE
		_tree.get("parameters/playback").travel(target.state)
	_record_ticks(1 + target.ticks)
	transition.switch_mode = switch_mode
	transition.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_ENABLED


func _play_alone(node: AnimationRootNode) -> void:
	var machine := AnimationNodeStateMachine.new()
	machine.add_node("only", node)
	_tree.tree_root = machine


func _start(state: String, at: Variant) -> void:
	_set_blend_position(state, at)
	_tree.advance(0)
	_tree.get("parameters/playback").start(state)


func _set_blend_position(state: String, at: Variant) -> void:
	if at != null:
		var position: Variant = Vector2(at[0], at[1]) if at.size() == 2 else at[0]
		_tree.set("parameters/%s/blend_position" % state, position)


func _record_ticks(ticks: int) -> void:
	for _tick in ticks:
		_tree.advance(_tick_s)
		_record.call()
