@tool
extends RefCounted
## The dummy's handles: one at its feet, which moves it, one ahead, which turns it, and one over
## its head, which lifts it.

const RigHandle := preload("handle.gd")
const RigSession := preload("session.gd")
const RigStage := preload("stage.gd")

var _session: RigSession
var _stage: RigStage


func _init(session: RigSession, stage: RigStage) -> void:
	_session = session
	_stage = stage


func handles(_camera: Camera3D) -> Array[RigHandle]:
	if _session.dummy == null:
		return []
	var place := _stage.transform * _session.dummy_place
	var height: float = _session.dummy.sidecar.height
	var ahead := RigSession.ahead_of(_session.dummy) * 0.25 * height
	var found: Array[RigHandle] = [
		_handle("feet", place.origin),
		_handle("facing", place * ahead),
		_handle("top", place * (Vector3.UP * height)),
	]
	found[0].is_on_ground = true
	found[1].is_on_ground = true
	found[1].anchor = place.origin
	return found


func _handle(part: String, at: Vector3) -> RigHandle:
	var put_back := _session.move_dummy.bind(_session.dummy_place)
	return RigHandle.new(part, at, _drag.bind(part), Callable(), put_back)


func _drag(to: Vector3, part: String) -> void:
	var place := _session.dummy_place
	var on_stage := _stage.transform.affine_inverse() * to
	match part:
		"feet":
			place.origin = on_stage
		"top":
			place.origin.y = maxf(on_stage.y - _session.dummy.sidecar.height, 0.0)
		"facing":
			var ahead := RigSession.ahead_of(_session.dummy)
			place.basis = Basis(
				Vector3.UP, ahead.signed_angle_to(on_stage - place.origin, Vector3.UP)
			)
	_session.move_dummy(place)
