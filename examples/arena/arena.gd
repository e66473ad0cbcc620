extends Node3D
## Two demo fighters. All that a game adds to a built character is here.

const Names := preload("fighter/names.gd")
const ATTACKS := {KEY_J: Names.States.JAB, KEY_K: Names.States.CROSS, KEY_L: Names.States.UPPERCUT}
const NEAREST_M := 0.6

@onready var player: RigtoolFighter = $Player
@onready var rival: RigtoolFighter = $Rival

var _speed := 0.0
var _pressed: Array[Key] = []


func _ready() -> void:
	for fighter: RigtoolFighter in [player, rival]:
		fighter.hurt.connect(func(_hit: Dictionary) -> void: fighter.play(Names.States.HIT))


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo():
		_pressed.append(event.keycode)


func _physics_process(delta: float) -> void:
	for key in _pressed:
		if key in ATTACKS:
			player.play(ATTACKS[key])
		elif key == KEY_U:
			rival.play(Names.States.UPPERCUT)
		elif key == KEY_S:
			player.show_shapes = not player.show_shapes
			rival.show_shapes = player.show_shapes
	_pressed.clear()

	var gaits: Array = player.character.state(Names.States.MOVE).blend.positions
	var direction := Input.get_axis("ui_left", "ui_right")
	var wanted: float = gaits[2 if Input.is_key_pressed(KEY_SHIFT) else 1][0] * direction
	_speed = move_toward(_speed, wanted if player.playhead.state == Names.States.MOVE else 0.0, 12 * delta)
	player.blend_position = Vector2(absf(_speed), 0)
	player.position.z = clampf(player.position.z + _speed * delta, -2.0, rival.position.z - NEAREST_M)
	if direction:
		player.rotation.y = 0.0 if direction > 0 else PI
