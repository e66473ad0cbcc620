@tool
extends Node
## What a fighter looks like: poses its model and its areas as a playhead says. With physics
## interpolation on, it also draws the model between ticks.

const RigAreas := preload("areas.gd")
const RigBones := preload("bones.gd")
const RigCharacter := preload("baked_character.gd")
const RigPlayhead := preload("playhead.gd")
const RigPoser := preload("poser.gd")
const RigRecipeTree := preload("recipe_tree.gd")
const RigUnits := preload("units.gd")

var areas: RigAreas

var _fighter: Node3D
var _playhead: RigPlayhead
var _poser: RigPoser
var _tree: RigRecipeTree
var _bones: RigBones
var _drawn_recipe := PackedFloat64Array()
var _drawn_aim_rad := 0.0
# Of the tick before, to draw from; and the physics frame that left that tick.
var _earlier_blend := Vector2i.ZERO
var _earlier_aim := 0
var _advanced_on := -1


func _init(fighter: Node3D, character: RigCharacter, playhead: RigPlayhead) -> void:
	var tree: AnimationTree = fighter.get_node(^"AnimationTree")
	_fighter = fighter
	_playhead = playhead
	_poser = character.poser
	_bones = RigBones.new(tree.get_node(tree.root_node), character.sidecar)
	_tree = RigRecipeTree.new(tree, character)
	areas = RigAreas.new(fighter, character.rules)


func _ready() -> void:
	set_process(false)


# As Godot draws bodies: from the tick before, towards this one.
func _process(_delta: float) -> void:
	var share := 1.0
	if _advanced_on == Engine.get_physics_frames() and is_physics_interpolated_and_enabled():
		share = Engine.get_physics_interpolation_fraction()
	else:
		set_process(false)
	var recipe := _playhead.recipe_since(_earlier_blend, share)
	_draw_pose(recipe, _playhead.aim_rad_since(_earlier_aim, share))


## Frames are drawn from the playhead as it is now, towards wherever this physics tick takes it.
func draw_from_here() -> void:
	forget_earlier_dials()
	_advanced_on = Engine.get_physics_frames()
	set_process(true)


## Frames are drawn from the blend position and the aim as they are now.
func forget_earlier_dials() -> void:
	_earlier_blend = _playhead.blend_steps
	_earlier_aim = _playhead.aim_steps


func show() -> void:
	var recipe := _playhead.packed_recipe(0, _playhead.blend_steps)
	var aim_rad := _playhead.aim_steps / RigUnits.AIM_STEPS_PER_RAD
	_draw_pose(recipe, aim_rad)
	areas.switch(_playhead)
	if areas.is_attached:
		# Godot has just worked a mix out, so there is no need to do it again.
		var is_mix := not _playhead.is_on_a_key() and _bones.has_points
		areas.follow(_bones.points(_fighter) if is_mix else _poser.pose(recipe, aim_rad))


func _draw_pose(recipe: PackedFloat64Array, aim_rad: float) -> void:
	if recipe == _drawn_recipe and aim_rad == _drawn_aim_rad:
		return
	if _drawn_aim_rad:
		_bones.straighten()
	if recipe != _drawn_recipe:
		_tree.show(recipe)
	if aim_rad:
		_bones.bend(aim_rad)
	_drawn_recipe = recipe
	_drawn_aim_rad = aim_rad
