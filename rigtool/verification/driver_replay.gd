extends "replay.gd"
## Makes a random fight's calls on drivers that are in the scene tree.

var fighters: Array

var _saved_fighters: Array = []


func _init(of_fighters: Array) -> void:
	fighters = of_fighters
	super(fighters[0].character, fighters[0].arena, 0)
	for index in fighters.size():
		fighters[index].automatic = false
		fighters[index].evaluates_expressions = false
		fighters[index].fighter_id = index
		playheads.append(fighters[index].playhead)


func _player(fighter: int) -> Object:
	return fighters[fighter]


func _set_blend(fighter: int, at: Vector2) -> void:
	fighters[fighter].blend_position = at


func _put(fighter: int, feet: Array, yaw_rad: float, team: Variant, teleported: bool) -> Variant:
	fighters[fighter].transform = Transform3D(Basis(Vector3.UP, yaw_rad), vector(feet))
	fighters[fighter].team = team
	if teleported:
		fighters[fighter].note_teleport()
	return null


func _find_hits() -> Array:
	var found := []
	for fighter: Node3D in fighters:
		for hit: Dictionary in fighter.find_hits():
			var ids := [hit.attacker.fighter_id, hit.target.fighter_id]
			var names := [hit.move, hit.hitbox.shape.name, hit.hurtbox.shape.name]
			found.append(ids + names + [floats([hit.point]), floats([hit.direction])])
	return found


func _save() -> Variant:
	_saved_fighters = fighters.map(func(each: Node3D) -> Array: return each.snapshot())
	_saved_arena = arena.snapshot()
	return null


func _restore() -> Variant:
	for index in fighters.size():
		fighters[index].restore(_saved_fighters[index])
	if not _saved_arena.is_empty():  # only rays into the past need it
		arena.restore(_saved_arena)
	return null
