extends RefCounted
## Makes an AnimationTree show exactly what a playhead says.
##
## The tree gets a state machine of its own with the same states, whose transitions never fire
## by themselves: the playhead alone decides, as it does on the server.

const Playhead := preload("playhead.gd")

var _tree: AnimationTree
var _facts: Dictionary
var _tick_s: float
var _source: AnimationNodeStateMachine
var _machine: AnimationNodeStateMachine
var _playback: AnimationNodeStateMachinePlayback
var _shown_blend := Vector2.ZERO


func _init(tree: AnimationTree, facts: Dictionary) -> void:
	_tree = tree
	_facts = facts
	_tick_s = 1.0 / facts.tick_rate
	tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	_machine = AnimationNodeStateMachine.new()
	_source = tree.tree_root as AnimationNodeStateMachine
	for state: String in facts.states:
		_machine.add_node(state, _source.get_node(state) if _source else tree.tree_root)
	tree.tree_root = _machine
	_playback = tree.get("parameters/playback")


## After the playhead has moved in its blend space, or gone on a tick within its state.
func step(playhead: Playhead, ticks: int) -> void:
	var space: Variant = _facts.states[playhead.state].blend
	if space and space.discrete and playhead.blend != _shown_blend:
		jump(playhead)  # Godot would restart the clip that it switches to
		return
	_set_blend(playhead.state, playhead.blend)
	_tree.advance(ticks * _tick_s)


## After any other change. Replays the way there, in a few large steps.
func jump(playhead: Playhead) -> void:
	if playhead.previous:
		_set_blend(playhead.previous, playhead.previous_blend)
		_start(playhead.previous, playhead.previous_tick - playhead.tick - 1)
		_set_blend(playhead.state, playhead.blend)
		_link(playhead.previous, playhead.state)
		_playback.travel(playhead.state)
		_tree.advance(0)  # without this, the new state shows a tick late
		_tree.advance(_tick_s)
		_skip(playhead.tick)
	else:
		_set_blend(playhead.state, playhead.blend)
		_start(playhead.state, playhead.tick)


func _start(state: String, tick: int) -> void:
	_playback.start(state)
	_tree.advance(0)
	_skip(tick)


func _skip(ticks: int) -> void:
	if ticks > 0:
		_tree.advance(ticks * _tick_s)


func _set_blend(state: String, at: Vector2) -> void:
	_shown_blend = at
	var space: Variant = _facts.states[state].blend
	if space:
		var path := "parameters/%s/blend_position" % state
		if space.dimensions == 2:
			_tree.set(path, at)
		else:
			_tree.set(path, at.x)


# A direct transition, so that travel() takes no detour: the tree's own, or else the usual fade.
func _link(from: String, to: String) -> void:
	if _machine.has_transition(from, to):
		return
	var transition := AnimationNodeStateMachineTransition.new()
	transition.xfade_time = _facts.fade
	for i in _source.get_transition_count():
		if _source.get_transition_from(i) == from and _source.get_transition_to(i) == to:
			transition.xfade_time = _source.get_transition(i).xfade_time
	_machine.add_transition(from, to, transition)
