extends Node3D
## The peer: a fighter as Godot's own nodes make one. The bare tree plays, and each shape is an
## Area3D under a BoneAttachment3D. Only an open hitbox looks for overlaps.

signal struck(hit: Dictionary)

var _playback: AnimationNodeStateMachinePlayback
var _hitbox: Area3D
var _window: Dictionary
var _tick := 1 << 30


func _init(scene: Node3D, sidecar: Dictionary) -> void:
	add_child(scene)
	_playback = scene.get_node("AnimationTree").get("parameters/playback")
	var skeleton: Skeleton3D = scene.find_child("Skeleton3D")
	for hurtbox: Dictionary in sidecar.hurtboxes:
		_attach(skeleton, sidecar.points[hurtbox.a].bone, hurtbox.radius).collision_layer = 1
	_window = sidecar.states.strike.hits[0]
	_hitbox = _attach(skeleton, sidecar.points[_window.a].bone, _window.radius)
	_hitbox.collision_mask = 1
	_hitbox.area_entered.connect(_on_overlap)


func _physics_process(_delta: float) -> void:
	_tick += 1
	if _tick == _window.start or _tick == _window.start + _window.ticks:
		_hitbox.monitoring = _tick == _window.start


func play(state: String) -> void:
	_playback.travel(state)
	_tick = 0


func _on_overlap(area: Area3D) -> void:
	if not is_ancestor_of(area):
		struck.emit({hurtbox = area})


static func _attach(skeleton: Skeleton3D, bone: String, radius: float) -> Area3D:
	var attachment := BoneAttachment3D.new()
	attachment.bone_name = bone
	skeleton.add_child(attachment)
	var collider := CollisionShape3D.new()
	collider.shape = SphereShape3D.new()
	collider.shape.radius = radius
	var area := Area3D.new()
	area.monitoring = false
	area.collision_layer = 0
	area.collision_mask = 0
	area.add_child(collider)
	attachment.add_child(area)
	area.set_disable_scale(true)  # the armature's is a hundredth
	return area
