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
const _SAME_LENGTH_M := 5e-5

var hurtboxes: Array[Area3D] = []
var hitboxes: Array[Area3D] = []
var by_shape: Dictionary[RigShape, RigArea] = {}

var _exposed: Array[RigShape]
var _open: Array[RigShape] = []
# The hurtboxes and the open hitboxes; their two points; and the lengths that they were last given.
var _following: Array[Area3D]
var _ends: Array[Vector2i] = []
var _lengths_m := PackedFloat64Array()
# While a playhead keeps these stacks, nothing switches until its `elapsed` reaches this.
var _stacks: Array
var _next_switch := 0


func _init(fighter: Node3D, rules: RigRules) -> void:
	_exposed = rules.hurtboxes
	for shape in rules.hurtboxes:
		var hurtbox := RigHurtbox.new(fighter, shape)
		hurtbox.collision_mask = 0
		hurtboxes.append(hurtbox)
		by_shape[shape] = hurtbox
	for move in rules.states:
		for shape in rules.states[move].hitboxes:
			var hitbox := RigHitbox.new(fighter, shape)
			hitbox.move = move
			hitbox.active = false
			hitbox.top_level = true
			hitboxes.append(hitbox)
			by_shape[shape] = hitbox
	_choose_following()


## Puts them under a node, or with null takes them out of the tree.
func attach(parent: Node) -> void:
	for area: RigArea in by_shape.values():
		if parent and area.get_parent() == null:
			parent.add_child(area, true, Node.INTERNAL_MODE_BACK)
		elif parent == null and area.get_parent():
			area.get_parent().remove_child(area)


## Those out of the tree have no parent to free them.
func free_detached() -> void:
	for area: Variant in by_shape.values():
		if is_instance_valid(area) and area.get_parent() == null:
			area.free()


func set_layers(hurtbox_bit: int, hitbox_bit: int, target_bit: int) -> void:
	for hurtbox in hurtboxes:
		hurtbox.collision_layer = hurtbox_bit
	for hitbox in hitboxes:
		hitbox.collision_layer = hitbox_bit
		hitbox.collision_mask = target_bit


func show_shapes(shown: bool) -> void:
	for area: Area3D in by_shape.values():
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
	for hurtbox: RigArea in hurtboxes:
		hurtbox.active = hurtbox.shape in exposed
	for shape in _open + open:
		var hitbox := by_shape[shape]
		hitbox.active = shape in open
		hitbox.top_level = not hitbox.active  # a closed one then costs nothing when the fighter moves
	_exposed = exposed
	_open = open
	_choose_following()


## Moves them to a pose's points, which are in the fighter's space. In a crowd, a call into each
## area's script would cost more than the move.
func follow(points: PackedVector3Array) -> void:
	for index in _following.size():
		var a := points[_ends[index].x]
		var span := points[_ends[index].y] - a
		var length_m := span.length()
		var turn := Basis(Quaternion(Vector3.UP, span / length_m)) if length_m > 1e-6 else Basis()
		_following[index].set_transform(Transform3D(turn, a + span / 2))
		if absf(length_m - _lengths_m[index]) > _SAME_LENGTH_M:
			_lengths_m[index] = length_m
			_following[index].stretch(length_m)


func _choose_following() -> void:
	_following = hurtboxes.duplicate()
	for shape in _open:
		_following.append(by_shape[shape])
	_ends.clear()
	for area: RigArea in _following:
		_ends.append(Vector2i(area.shape.a, area.shape.b))
	_lengths_m.resize(hurtboxes.size())
	for _shape in _open:
		_lengths_m.append(-1.0)
