@tool
extends Area3D
## A capsule between two baked points: what hurtboxes and hitboxes share.

const RigShape := preload("shape.gd")
const _SAME_LENGTH_M := 5e-5

## What the manifest says of it.
var shape: RigShape
## The [RigtoolFighter] that it belongs to.
var fighter: Node3D
## Whether it can hit or be hit on this tick.
var active := true:
	set = _set_active
## The manifest's, untouched.
var tags: Array:
	get:
		return shape.tags
## The manifest's, untouched.
var data: Dictionary:
	get:
		return shape.data

var _ends: Vector2i
var _length_m := 0.0
var _collider := CollisionShape3D.new()
var _capsule := CapsuleShape3D.new()
var _view: MeshInstance3D


func _init(of: Node3D, own_shape: RigShape) -> void:
	fighter = of
	shape = own_shape
	_ends = Vector2i(shape.a, shape.b)
	name = shape.name.validate_node_name()
	monitoring = false
	_capsule.radius = shape.radius
	_capsule.height = 2 * shape.radius
	_collider.shape = _capsule
	add_child(_collider)


## The bit of the 3D physics layer with that name in the project's settings, or of the layer
## numbered [param otherwise].
static func layer_bit(layer_name: String, otherwise: int) -> int:
	for layer in range(1, 33) if layer_name else []:
		if ProjectSettings.get_setting("layer_names/3d_physics/layer_%d" % layer) == layer_name:
			return 1 << (layer - 1)
	return 1 << (otherwise - 1)


## Moves it to a pose's points, which are in the fighter's space.
func follow(points: PackedVector3Array) -> void:
	var a := points[_ends.x]
	var span := points[_ends.y] - a
	var length_m := span.length()
	var turn := Basis(Quaternion(Vector3.UP, span / length_m)) if length_m > 1e-6 else Basis()
	set_transform(Transform3D(turn, a + span / 2))
	if absf(length_m - _length_m) > _SAME_LENGTH_M:
		_length_m = length_m
		_capsule.height = length_m + 2 * shape.radius
		if _view:
			_view.mesh.height = _capsule.height


## [code]{a, b, radius}[/code] in the world.
func world_capsule() -> Dictionary:
	var points: PackedVector3Array = fighter.global_transform * fighter.points
	return {a = points[shape.a], b = points[shape.b], radius = shape.radius}


## Draws it, or stops.
func show_shape(shown: bool, colour: Color) -> void:
	if shown and _view == null:
		var material := StandardMaterial3D.new()
		material.albedo_color = colour
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		material.no_depth_test = true
		var mesh := CapsuleMesh.new()
		mesh.radius = _capsule.radius
		mesh.height = _capsule.height
		mesh.radial_segments = 16
		mesh.material = material
		_view = MeshInstance3D.new()
		_view.mesh = mesh
		_view.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		add_child(_view)
	if _view:
		_view.visible = shown


func _set_active(is_active: bool) -> void:
	if active != is_active:
		active = is_active
		visible = is_active
		# Godot refuses the change while it reports overlaps.
		_collider.set_deferred(&"disabled", not is_active)
		if is_active:
			reset_physics_interpolation.call_deferred()
			# Or Godot would test it against every shape in its mask, for nobody to hear of.
			PhysicsServer3D.area_set_collision_mask(get_rid(), collision_mask if monitoring else 0)
