@tool
extends MeshInstance3D
## Lines and see-through ribbons in the 3D view, drawn over the models.

const _SEGMENTS := 24

var _lines := PackedVector3Array()
var _line_colours := PackedColorArray()
var _faces := PackedVector3Array()
var _face_colours := PackedColorArray()
# The lines of a cap of radius 1 that points along Y: its rim, and two arcs over it.
var _cap := PackedVector3Array()


func _init() -> void:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	material.no_depth_test = true
	material.disable_fog = true
	material_override = material
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	mesh = ArrayMesh.new()
	_add_arc(Vector3.RIGHT, Vector3.BACK, TAU)
	_add_arc(Vector3.RIGHT, Vector3.UP, PI)
	_add_arc(Vector3.BACK, Vector3.UP, PI)


func line(from: Vector3, to: Vector3, colour: Color) -> void:
	_add_lines([from, to], colour)


func capsule(a: Vector3, b: Vector3, radius: float, colour: Color) -> void:
	var turn := (
		Basis() if a.is_equal_approx(b) else Basis(Quaternion(Vector3.UP, a.direction_to(b)))
	)
	_add_lines(Transform3D(turn * radius, b) * _cap, colour)
	_add_lines(Transform3D(turn * -radius, a) * _cap, colour)
	for side: Vector3 in [turn.x, -turn.x, turn.z, -turn.z]:
		line(a + side * radius, b + side * radius, colour)


## The surface that a segment passes through. [param ends] has its two ends at each moment.
func ribbon(ends: PackedVector3Array, colour: Color) -> void:
	for at in range(2, ends.size(), 2):
		_add_lines([ends[at - 2], ends[at], ends[at - 1], ends[at + 1]], colour)
		for corner: int in [-2, -1, 0, -1, 1, 0]:
			_faces.append(ends[at + corner])
			_face_colours.append(Color(colour, 0.18 * colour.a))


## Shows what has been added since the last call, in place of what that showed.
func flush() -> void:
	mesh.clear_surfaces()
	_add_surface(Mesh.PRIMITIVE_TRIANGLES, _faces, _face_colours)
	_add_surface(Mesh.PRIMITIVE_LINES, _lines, _line_colours)


func _add_arc(x: Vector3, y: Vector3, angle_rad: float) -> void:
	for step in roundi(_SEGMENTS * angle_rad / TAU):
		for end: int in [step, step + 1]:
			_cap.append(x * cos(end * TAU / _SEGMENTS) + y * sin(end * TAU / _SEGMENTS))


func _add_lines(ends: PackedVector3Array, colour: Color) -> void:
	var colours := PackedColorArray()
	colours.resize(ends.size())
	colours.fill(colour)
	_lines.append_array(ends)
	_line_colours.append_array(colours)


func _add_surface(
	kind: Mesh.PrimitiveType, vertices: PackedVector3Array, colours: PackedColorArray
) -> void:
	if vertices:
		var arrays := []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = vertices
		arrays[Mesh.ARRAY_COLOR] = colours
		mesh.add_surface_from_arrays(kind, arrays)
	vertices.clear()
	colours.clear()
