extends Area3D
## A capsule between two baked points: what hurtboxes and hitboxes share.

## Its entry in the JSON: {name, a, b, radius}, and a hitbox's {start, ticks}.
var facts: Dictionary
## The fighter that it belongs to.
var fighter: Node3D
## Whether it can hit or be hit on this tick.
var active := true

var _a := Vector3.ZERO
var _b := Vector3.ZERO
var _collider := CollisionShape3D.new()
var _capsule := CapsuleShape3D.new()
var _view: MeshInstance3D


func _init(of: Node3D, shape: Dictionary) -> void:
	fighter = of
	facts = shape
	name = String(shape.name).validate_node_name()
	_capsule.radius = shape.radius
	_capsule.height = 2 * shape.radius
	_collider.shape = _capsule
	add_child(_collider)


## Moves it to this tick's points, which are in the fighter's space.
func follow(points: PackedVector3Array, is_active: bool) -> void:
	_a = points[facts.a]
	_b = points[facts.b]
	var span := _b - _a
	var turn := Quaternion(Vector3.UP, span.normalized()) if span.length() > 1e-6 else Quaternion()
	transform = Transform3D(Basis(turn), (_a + _b) / 2)
	var height: float = span.length() + 2 * facts.radius
	if absf(height - _capsule.height) > 1e-5:
		_capsule.height = height
		if _view:
			_view.mesh.height = height
	if active != is_active:
		active = is_active
		visible = is_active
		_collider.set_deferred("disabled", not is_active)


## {a, b, radius} in world space.
func world_capsule() -> Dictionary:
	return {a = fighter.to_global(_a), b = fighter.to_global(_b), radius = facts.radius}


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
		add_child(_view)
	if _view:
		_view.visible = shown


## The bit of the 3D physics layer with that name in the project's settings, or of `otherwise`.
static func layer_bit(layer_name: String, otherwise: int) -> int:
	for layer in range(1, 33):
		if layer_name and ProjectSettings.get_setting("layer_names/3d_physics/layer_%d" % layer) == layer_name:
			return 1 << (layer - 1)
	return 1 << (otherwise - 1)
