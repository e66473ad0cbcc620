@tool
extends RefCounted
## A fighter's hurtboxes and hitboxes as nodes. Switched off, they are kept out of the scene tree,
## where they cost nothing and hits can still name them.

const RigArea := preload("baked_area.gd")
const RigHitbox := preload("hitbox.gd")
const RigHurtbox := preload("hurtbox.gd")
const RigMoment := preload("moment.gd")
const RigRules := preload("rules.gd")
const RigShape := preload("shape.gd")
const RigUnits := preload("units.gd")

var hurtboxes: Array[Area3D] = []
var hitboxes: Array[Area3D] = []
var is_attached := false

var _by_shape: Dictionary[RigShape, RigArea] = {}
var _exposed: Array[RigShape]
var _open: Array[RigShape] = []
# The hurtboxes, by kind.
var _spheres: Array[Area3D] = []
var _sphere_points := PackedInt32Array()
var _capsules: Array[RigArea] = []
# While a playhead keeps these stacks, nothing switches until its `elapsed` reaches this.
var _stacks: Array
var _next_switch := 0


func _init(fighter: Node3D, rules: RigRules) -> void:
	_exposed = rules.hurtboxes
	for shape in rules.hurtboxes:
		var hurtbox := RigHurtbox.new(fighter, shape)
		hurtbox.collision_mask = 0
		hurtboxes.append(hurtbox)
		_by_shape[shape] = hurtbox
		if shape.a == shape.b:
			_spheres.append(hurtbox)
			_sphere_points.append(shape.a)
		else:
			_capsules.append(hurtbox)
	for move in rules.states:
		for shape in rules.states[move].hitboxes:
			var hitbox := RigHitbox.new(fighter, shape)
			hitbox.move = move
			hitbox.active = false
			hitbox.top_level = true
			hitboxes.append(hitbox)
			_by_shape[shape] = hitbox


## Puts them under a node, or with null takes them out of the tree.
func attach(parent: Node) -> void:
	is_attached = parent != null
	for area: RigArea in _by_shape.values():
		if parent and area.get_parent() == null:
			parent.add_child(area, true, Node.INTERNAL_MODE_BACK)
		elif parent == null and area.get_parent():
			area.get_parent().remove_child(area)


## Those out of the tree have no parent to free them.
func free_detached() -> void:
	for area: Variant in _by_shape.values():
		if is_instance_valid(area) and area.get_parent() == null:
			area.free()


func set_layers(hurtbox_bit: int, hitbox_bit: int, target_bit: int) -> void:
	for hurtbox in hurtboxes:
		hurtbox.collision_layer = hurtbox_bit
	for hitbox in hitboxes:
		hitbox.collision_layer = hitbox_bit
		hitbox.collision_mask = target_bit


func show_shapes(shown: bool) -> void:
	for area: Area3D in _by_shape.values():
		area.show_shape(shown, area.COLOUR)


## Switches each on or off, as a playhead says.
func switch(moment: RigMoment) -> void:
	if moment.elapsed < _next_switch and is_same(moment.stacks, _stacks):
		return
	_stacks = moment.stacks
	_next_switch = RigUnits.NEVER
	for stack in moment.stacks:
		if stack.playable:
			var next := stack.playable.next_switch(stack.time + moment.elapsed)
			_next_switch = mini(_next_switch, next - stack.time)
	var exposed := moment.exposed_hurtboxes()
	var open := moment.open_hitboxes()
	if exposed == _exposed and open == _open:
		return
	if exposed != _exposed:
		for hurtbox: RigArea in hurtboxes:
			hurtbox.active = hurtbox.shape in exposed
	for shape in _open + open:
		var hitbox := _by_shape[shape]
		hitbox.active = shape in open
		hitbox.top_level = not hitbox.active  # a closed one then costs nothing when the fighter moves
	_exposed = exposed
	_open = open


## Moves the hurtboxes and the open hitboxes to a pose's points, which are in the fighter's space.
func follow(points: PackedVector3Array) -> void:
	# In a crowd, a call into each sphere's script would cost more than the move.
	for index in _spheres.size():
		_spheres[index].set_position(points[_sphere_points[index]])
	for capsule in _capsules:
		capsule.follow(points)
	for shape in _open:
		_by_shape[shape].follow(points)
