@tool
extends Node3D
## The session in the 3D view: a stand-in for the fighter, the dummy, and their shapes.

## What it shows has moved.
signal redrawn

const RigSession := preload("session.gd")
const RigShape := preload("../shape.gd")
const RigStandIn := preload("stand_in.gd")
const RigWidgets := preload("widgets.gd")
const RigWires := preload("wires.gd")
const _FAINT := 0.3
const _PLAIN := 0.55

var actor := RigStandIn.new()
var dummy := RigStandIn.new()
var shows_hurtboxes := true
## By key, the shapes that are being dragged or saved: each a [code]{a, b, radius}[/code], whose
## ends are in the spaces of their joints.
var drafts: Dictionary[Array, Dictionary] = {}

var _session: RigSession
var _wires := RigWires.new()
var _hidden: Array[Node] = []
var _dummy_hash := ""


func _init(session: RigSession) -> void:
	_session = session
	for child: Node in [actor, dummy, _wires]:
		add_child(child)
	session.character_changed.connect(_load_actor)
	session.take_changed.connect(_load_dummy)
	session.document_changed.connect(_drop_saved_drafts)
	for change: Signal in [
		session.take_changed, session.tick_changed, session.dummy_changed, session.selection_changed
	]:
		change.connect(redraw)


func _process(_delta: float) -> void:
	if is_live() and _session.has_fighter_in_tree():
		var fighter := _session.fighter
		var place := Transform3D(
			Basis(Vector3.UP, fighter.global_rotation.y), fighter.global_position
		)
		if not place.is_equal_approx(transform):
			transform = place
			redraw()


func _exit_tree() -> void:
	_hide_original(false)


## Whether it shows the session's character.
func is_live() -> bool:
	return visible and actor.fighter != null and _session.take != null


## Shows it in place of the edited scene's fighter, or gives that its place back.
func set_shown(is_shown: bool) -> void:
	visible = is_shown
	_hide_original(is_shown and actor.fighter != null)
	redraw()


## By key, the hurtboxes and the state's hitboxes that the manifest and the build both have.
func shapes() -> Dictionary[Array, RigShape]:
	var found: Dictionary[Array, RigShape] = {}
	for hurtbox in _session.character.rules.hurtboxes:
		found[["hurtboxes", hurtbox.index]] = hurtbox
	for hitbox in _session.character.rules.playable(_session.state).hitboxes:
		found[_session.state_key() + ["hits", hitbox.index]] = hitbox
	return found


## The name of the joint that one of the baked points hangs from.
func joint_of(point: int) -> String:
	return _session.character.sidecar.points[point].bone


## A shape as it shows now, as [code]{a, b, radius}[/code] in the world.
func placed(key: Array, shape: RigShape) -> Dictionary:
	if drafts.has(key):
		return {
			a = actor.frame_of(joint_of(shape.a)) * drafts[key].a,
			b = actor.frame_of(joint_of(shape.b)) * drafts[key].b,
			radius = drafts[key].radius,
		}
	var points := actor.fighter.points
	var body := actor.global_transform
	return {a = body * points[shape.a], b = body * points[shape.b], radius = shape.radius}


func redraw() -> void:
	if is_live():
		var take := _session.take
		actor.transform = take.bodies[_session.tick]
		actor.show_playhead(take.playheads[_session.tick])
		actor.show_props_of(_session.character.state(_session.state))
		_draw_root_path()
		_draw_shapes()
		if dummy.fighter:
			_draw_dummy()
	_wires.flush()
	redrawn.emit()


func _draw_root_path() -> void:
	var bodies := _session.take.bodies
	if bodies.all(func(body: Transform3D) -> bool: return body.origin.is_zero_approx()):
		return
	var colour: Color = RigWidgets.COLOURS.events
	var notch := Vector3.UP * 0.01 * float(_session.character.sidecar.height)
	for tick in range(1, bodies.size()):
		_wires.line(bodies[tick - 1].origin, bodies[tick].origin, colour)
		_wires.line(bodies[tick].origin, bodies[tick].origin + notch, colour)


func _draw_shapes() -> void:
	var playhead := actor.fighter.playhead
	var rules := actor.fighter.character.rules
	var live := playhead.live_hurtboxes().map(func(box: RigShape) -> int: return box.index)
	var to_stage := transform.affine_inverse()
	var all := shapes()
	for key in all:
		var shape := all[key]
		var colour: Color = RigWidgets.COLOURS.hurtboxes
		if key[0] != "hurtboxes":
			var is_open := _session.tick in range(shape.start, shape.start + shape.ticks)
			colour = Color(RigWidgets.COLOURS.hits, 1.0 if is_open else _FAINT)
			if not drafts.has(key):
				_wires.ribbon(_session.take.arcs[shape.index], RigWidgets.COLOURS.hits)
		elif playhead.invulnerable:
			colour = Color(RigWidgets.COLOURS.invulnerable, _PLAIN)
		else:
			colour.a = _PLAIN if shape.index in live else _FAINT / 2
		if key == _session.selection:
			colour = Color(colour.lightened(0.4), 1.0)
		elif key[0] == "hurtboxes" and not shows_hurtboxes:
			continue
		var ends := placed(key, shape)
		_wires.capsule(to_stage * ends.a, to_stage * ends.b, ends.radius, colour)
	var points := actor.transform * actor.fighter.points
	for hitbox in playhead.open_hitboxes():  # of the states on other layers
		if hitbox not in rules.playable(_session.state).hitboxes:
			_wires.capsule(
				points[hitbox.a], points[hitbox.b], hitbox.radius, RigWidgets.COLOURS.hits
			)


func _draw_dummy() -> void:
	var playhead := dummy.fighter.character.playhead()
	for _tick in _session.tick:
		playhead.advance()
	dummy.transform = _session.dummy_place
	dummy.show_playhead(playhead.to_bytes())
	var struck := []
	for landing in _session.take.landings:
		if landing.tick <= _session.tick:
			struck.append(landing.hit.hurtbox.index)
	var points := dummy.transform * dummy.fighter.points
	for box in playhead.live_hurtboxes():
		if box.index in struck:
			_wires.capsule(points[box.a], points[box.b], box.radius, RigWidgets.COLOURS.events)
		elif shows_hurtboxes:
			var colour := Color(RigWidgets.COLOURS.hurtboxes, _FAINT)
			_wires.capsule(points[box.a], points[box.b], box.radius, colour)


func _load_actor() -> void:
	var scenes := _session.builder.scenes
	actor.load_scene(scenes[_session.document.path] if _session.character else "")
	_hide_original(visible and actor.fighter != null)
	_load_dummy()
	redraw()


func _load_dummy() -> void:
	var wanted := _session.dummy.hash if _session.dummy else ""
	if wanted != _dummy_hash:
		_dummy_hash = wanted
		dummy.load_scene(_session.builder.scenes[_session.dummy_manifest] if wanted else "")
		dummy.make_ghost()


func _drop_saved_drafts() -> void:
	if drafts and (_session.document == null or _session.document.is_settled()):
		drafts = {}
		redraw()


# In the renderer alone: a change to the nodes would be saved with the scene.
func _hide_original(is_hidden: bool) -> void:
	for node: Variant in _hidden:
		if is_instance_valid(node) and node.is_inside_tree():
			_set_drawn(node, node.is_visible_in_tree())
	_hidden = []
	if is_hidden and is_instance_valid(_session.fighter) and _session.fighter.has_node(^"Model"):
		_hidden = _session.fighter.get_node(^"Model").find_children("*", "Node3D", true, false)
	for node: Node3D in _hidden:
		_set_drawn(node, false)


static func _set_drawn(node: Node3D, is_drawn: bool) -> void:
	if node is MeshInstance3D:
		RenderingServer.instance_set_visible(node.get_instance(), is_drawn)
	for gizmo: EditorNode3DGizmo in node.get_gizmos():
		gizmo.set_hidden(not is_drawn)
