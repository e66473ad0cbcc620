class_name Duelist
extends CharacterBody3D
## A fighter's rules. server/Server.cs has the same ones, with no engine.

const Names := preload("fighter/names.gd")
const FULL_HEALTH := 100
const TURN_RAD_A_TICK := 0.2
const TICKS_TO_RUN := 10

## Of the ring under its feet.
@export var colour := Color.WHITE

var health := FULL_HEALTH

var _pace := 0

@onready var fighter: RigtoolFighter = $Fighter
@onready var _run_speed: float = fighter.character.state(Names.States.MOVE).blend.positions[-1][0]


func _ready() -> void:
	$Ring.material_override.albedo_color = colour
	fighter.hurt.connect(_on_hurt)


## Once a tick. The driver has just advanced, and moved this body by the root motion.
## `steer` is x and z in the world, and `move` is "" for none.
func act(steer: Vector2, move: String) -> void:
	if fighter.is_frozen:
		return
	var heading_rad := atan2(steer.x, steer.y) if steer else rotation.y
	if move and fighter.can_play(move):
		fighter.play(move)
		if move == Names.States.ROLL:
			rotation.y = heading_rad
	if fighter.playhead.state == Names.States.MOVE:
		rotation.y = rotate_toward(rotation.y, heading_rad, TURN_RAD_A_TICK)
	_pace = clampi(_pace + (1 if steer else -1), 0, TICKS_TO_RUN)
	fighter.blend_position = Vector2(_run_speed * _pace / TICKS_TO_RUN, 0)


func _on_hurt(hit: Dictionary) -> void:
	health -= hit.data.damage * hit.hurtbox.data.get("multiplier", 1)
	fighter.play(Names.States.HIT)
	fighter.freeze(hit.data.hitstop)
	hit.attacker.freeze(hit.data.hitstop)
