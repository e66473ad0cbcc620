@tool
extends RefCounted
## The handles of the selected prop: its grip moves it, and its blade and edge turn it.

const RigDocument := preload("document.gd")
const RigHandle := preload("handle.gd")
const RigSession := preload("session.gd")
const RigStage := preload("stage.gd")
const RigUnits := preload("../units.gd")
## The manifest's: about X, then Y, then Z.
const _ORDER := EULER_ORDER_ZYX
## As shares of the character's height.
const _BLADE := 0.3
const _EDGE := 0.12

var _session: RigSession
var _stage: RigStage
# By prop, from rigtool: the joint that holds it, and where in that the grip's origin and axes are.
var _grips := {}
# The offset and rotation that the drag has reached; or null.
var _draft: Variant = null
# By node, where in its parent the build has put each mesh that a drag has moved.
var _built: Dictionary[Node3D, Transform3D] = {}
var _built_adjustment: Transform3D


func _init(session: RigSession, stage: RigStage) -> void:
	_session = session
	_stage = stage
	session.selection_changed.connect(_ask_for_grips)
	session.character_changed.connect(_ask_for_grips)
	session.character_changed.connect(_forget_meshes)
	session.document_changed.connect(_on_document_changed)


func handles(_camera: Camera3D) -> Array[RigHandle]:
	if not _grips.has(_prop()):
		return []
	var held := _grip() * _adjustment()
	var height: float = _session.character.sidecar.height
	var found: Array[RigHandle] = [
		_handle("grip", held.origin),
		_handle("blade", held * (Vector3.UP * _BLADE * height)),
		_handle("edge", held * (Vector3.BACK * _EDGE * height)),
	]
	found[1].anchor = held.origin
	found[2].anchor = held.origin
	return found


func _prop() -> String:
	var key := _session.selection
	return key[1] if key and key[0] == "props" else ""


func _ask_for_grips() -> void:
	if _prop() and _session.document:
		var answer := await _session.builder.reader.ask("Grips", _session.document.path)
		_grips = answer.report if answer.report else {}
		_stage.redraw()


func _handle(part: String, at: Vector3) -> RigHandle:
	return RigHandle.new(part, at, _drag.bind(part), _drop.bind(part), _cancel)


# In the world, in game metres, before the manifest's offset and rotation.
func _grip() -> Transform3D:
	var grip: Dictionary = _grips[_prop()]
	var axes: Array = grip.axes.map(RigUnits.vector)
	var in_joint := Transform3D(axes[0], axes[1], axes[2], RigUnits.vector(grip.origin))
	return (_stage.actor.frame_of(grip.joint) * in_joint).orthonormalized()


func _adjustment() -> Transform3D:
	if _draft != null:
		return _draft
	var table: Dictionary = _session.document.at(_session.selection, {})
	var angles := RigUnits.vector(table.get("rotation", [0, 0, 0])) * deg_to_rad(1)
	return Transform3D(
		Basis.from_euler(angles, _ORDER), RigUnits.vector(table.get("offset", [0, 0, 0]))
	)


func _drag(to: Vector3, part: String) -> void:
	if not _grips.has(_prop()):
		return
	var adjustment := _adjustment()
	if _built.is_empty():
		_note_meshes(adjustment)
	var in_grip := _grip().affine_inverse() * to
	var toward := adjustment.origin.direction_to(in_grip)
	var blade := adjustment.basis.y.normalized()
	if part == "grip":
		adjustment.origin = in_grip
	elif part == "blade" and toward:
		adjustment.basis = Basis(Quaternion(blade, toward)) * adjustment.basis
	elif part == "edge":
		var roll_rad := adjustment.basis.z.signed_angle_to(toward.slide(blade), blade)
		adjustment.basis = adjustment.basis.rotated(blade, roll_rad)
	_draft = adjustment.orthonormalized()
	var change := _grip() * adjustment * (_grip() * _built_adjustment).affine_inverse()
	for mesh in _built:
		var parent := _stage.actor.frame_of_node(mesh.get_parent())
		mesh.transform = parent.affine_inverse() * change * parent * _built[mesh]
	_stage.redraw()


func _drop(part: String) -> void:
	if _draft == null:
		return
	var is_move := part == "grip"
	var vector: Vector3 = (
		_draft.origin if is_move else _draft.basis.get_euler(_ORDER) * rad_to_deg(1)
	)
	var value := RigDocument.numbers(vector, 0.001 if is_move else 0.1)
	var key := _session.selection + ["offset" if is_move else "rotation"]
	_session.document.edit(
		"Move Grip" if is_move else "Turn Grip", [RigDocument.setting(key, value)]
	)
	_draft = null


func _cancel() -> void:
	_draft = null
	for mesh in _built:
		mesh.transform = _built[mesh]
	_forget_meshes()
	_stage.redraw()


# After a rejected edit, no new build puts the meshes back.
func _on_document_changed() -> void:
	if _built and _draft == null and _session.document and _session.document.is_settled():
		_cancel()


func _note_meshes(adjustment: Transform3D) -> void:
	_built_adjustment = adjustment
	for prop: Dictionary in _session.character.sidecar.props:
		for name: String in prop.nodes if prop.name == _prop() else []:
			var mesh := _stage.actor.node_named(name)
			if mesh:
				_built[mesh] = mesh.transform


func _forget_meshes() -> void:
	_built = {}
