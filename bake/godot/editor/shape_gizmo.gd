@tool
extends RefCounted
## The handles of the selected shape: its ends and its radius.

const RigDocument := preload("document.gd")
const RigHandle := preload("handle.gd")
const RigSession := preload("session.gd")
const RigShape := preload("../shape.gd")
const RigStage := preload("stage.gd")
const RigUnits := preload("../units.gd")
const _STEP_M := 0.001

var _session: RigSession
var _stage: RigStage
# As the drag has left it. A save that ends meanwhile clears the stage's.
var _draft := {}
# By manifest and joint, from rigtool: the twin and the axes that a mirrored move is written in.
var _flips: Dictionary[String, Dictionary] = {}


func _init(session: RigSession, stage: RigStage) -> void:
	_session = session
	_stage = stage
	session.selection_changed.connect(_ask_for_flips)
	session.character_changed.connect(_ask_for_flips)


func handles(camera: Camera3D) -> Array[RigHandle]:
	var shape := _shape()
	if shape == null:
		return []
	var ends := _stage.placed(_session.selection, shape)
	var side: Vector3 = (ends.b - ends.a).cross(camera.global_basis.z).normalized()
	var middle: Vector3 = (ends.a + ends.b) / 2
	var rim: Vector3 = middle + (side if side else camera.global_basis.x) * ends.radius
	var found: Array[RigHandle] = [_handle("radius", rim)]
	found[0].anchor = middle
	if _is_mirrored() and not _flips.has(_session.document.path):
		return found
	found.append(_handle("a", ends.a))
	if shape.a != shape.b:
		found.append(_handle("b", ends.b))
	return found


func _shape() -> RigShape:
	var is_written: bool = _session.selection and _session.document.at(_session.selection) != null
	return _stage.shapes().get(_session.selection) if is_written else null


func _is_mirrored() -> bool:
	return _session.document.at(_session.selection.slice(0, 2) + ["mirror"], false)


func _ask_for_flips() -> void:
	if _session.document and _is_mirrored():
		var manifest := _session.document.path
		var answer := await _session.builder.reader.ask("Flips", manifest)
		if answer.report:
			_flips[manifest] = answer.report
			_stage.redraw()


# Empty unless the manifest has this point on the other side.
func _flip_of(point: int) -> Dictionary:
	if not _is_mirrored():
		return {}
	return _flips[_session.document.path].get(_stage.joint_of(point), {})


func _handle(part: String, at: Vector3) -> RigHandle:
	return RigHandle.new(part, at, _drag.bind(part), _drop.bind(part), _cancel)


func _drag(to: Vector3, part: String) -> void:
	var shape := _shape()
	var key := _session.selection
	if shape == null:
		return
	if _draft.is_empty():
		var built := {a = _built_offset(shape.a), b = _built_offset(shape.b), radius = shape.radius}
		_draft = _stage.drafts.get(key, built).duplicate()
	_stage.drafts[key] = _draft
	if part == "radius":
		var ends := _stage.placed(key, shape)
		var on_axis: Vector3 = ends.a
		if shape.a != shape.b:
			on_axis = Geometry3D.get_closest_point_to_segment(to, ends.a, ends.b)
		_draft.radius = maxf(to.distance_to(on_axis), 2 * _STEP_M * _session.shape_growth())
	else:
		_draft[part] = _stage.actor.frame_of(_stage.joint_of(shape.get(part))).affine_inverse() * to
		if shape.a == shape.b:
			_draft.b = _draft.a
	_stage.redraw()


func _drop(part: String) -> void:
	var shape := _shape()
	var key := _session.selection
	if shape and _draft:
		_stage.drafts[key] = _draft
		var noun := "Hurtbox" if key[0] == "hurtboxes" else "Hitbox"
		var verb := "Resize " if part == "radius" else "Move "
		_session.document.edit(verb + noun, _edits(shape, part))
	_draft = {}


func _cancel() -> void:
	_draft = {}
	_stage.drafts.erase(_session.selection)
	_stage.redraw()


func _edits(shape: RigShape, part: String) -> Array:
	var key := _session.selection
	var radius := snappedf(_draft.radius / _session.shape_growth(), _STEP_M)
	if part == "radius":
		return [RigDocument.setting(key + ["radius"], radius)]
	var offset := _written_offset(shape.a, _draft.a)
	var to_offset := _written_offset(shape.b, _draft.b)
	var values := {}
	var edits := []
	if _session.document.at(key + ["prop"]):
		# A fitted shape has no ends of its own, so it becomes one on the prop's node.
		edits.append(RigDocument.removing(key + ["prop"]))
		var bone: String = _flip_of(shape.a).get("twin", _stage.joint_of(shape.a))
		values = {name = shape.name, bone = bone, offset = offset}
		if shape.a != shape.b:
			values.to_offset = to_offset
		values.radius = radius
	else:
		values = {offset = offset} if part == "a" else {to_offset = to_offset}
	for name: String in values:
		edits.append(RigDocument.setting(key + [name], values[name]))
	return edits


func _built_offset(point: int) -> Vector3:
	return RigUnits.vector(_session.character.sidecar.points[point].offset)


func _written_offset(point: int, in_joint: Vector3) -> Array:
	var metres := in_joint * _stage.actor.unit_of(_stage.joint_of(point)) / _session.shape_growth()
	var flip := _flip_of(point)
	if flip:
		var axes: Array = flip.axes.map(RigUnits.vector)
		metres = Basis(axes[0], axes[1], axes[2]) * metres
	return RigDocument.numbers(metres, _STEP_M)
