extends Node3D
## A duel against the computer. All that a game adds to a built character is here and in duelist.gd.

const Names := preload("fighter/names.gd")
const MOVES := {KEY_J: Names.States.SLASH, KEY_K: Names.States.CLEAVE, KEY_SPACE: Names.States.ROLL}
const NEAREST_M := 0.8
const CAMERA_OFFSET := Vector3(0, 2.6, 4.4)

var _pressed := ""
var _chance := RandomNumberGenerator.new()
var _wins := Vector2i.ZERO

@onready var player: Duelist = $Player
@onready var rival: Duelist = $Rival
@onready var _stood: PackedVector3Array = [player.position, rival.position]


func _ready() -> void:
	for duelist: Duelist in [player, rival]:
		duelist.fighter.hurt.connect(_on_hurt)


func _unhandled_key_input(key: InputEvent) -> void:
	if not key.is_pressed() or key.is_echo():
		return
	_pressed = MOVES.get(key.keycode, _pressed)
	if key.keycode == KEY_H:
		player.fighter.show_shapes = not player.fighter.show_shapes
		rival.fighter.show_shapes = player.fighter.show_shapes
	elif key.keycode == KEY_T:
		Engine.time_scale = 0.2 if Engine.time_scale == 1.0 else 1.0


func _physics_process(_delta: float) -> void:
	_command()
	_keep_apart()
	var middle := (player.position + rival.position) / 2
	var zoom := maxf(1.0, player.position.distance_to(rival.position) / 4)
	$Camera.position = $Camera.position.lerp(middle + CAMERA_OFFSET * zoom, 0.08)


func _command() -> void:
	player.act(Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down"), _pressed)
	_pressed = ""

	var to_player := player.position - rival.position
	var is_facing := rival.basis.z.angle_to(to_player) < 0.5
	var is_near := to_player.length() < 1.6
	var move := ""
	if is_near and is_facing and _chance.randf() < 0.03:
		move = MOVES.values()[_chance.rand_weighted([3, 2, 1])]
	rival.act(Vector2.ZERO if is_near and is_facing else Vector2(to_player.x, to_player.z), move)


# By arithmetic, not by physics, so that a server with no engine can do the same.
func _keep_apart() -> void:
	var stood := _stood.duplicate()
	for index in 2:
		var duelist: Duelist = [player, rival][index]
		var gap_m := duelist.position.distance_to(stood[1 - index])
		var is_closing := gap_m < stood[0].distance_to(stood[1])
		if gap_m < NEAREST_M and is_closing and duelist.fighter.playhead.state != Names.States.ROLL:
			duelist.position = stood[index]
		_stood[index] = duelist.position


func _on_hurt(hit: Dictionary) -> void:
	$Sparks.position = hit.point
	$Sparks.direction = hit.direction
	$Sparks.reset_physics_interpolation()
	$Sparks.restart()
	if player.health <= 0 or rival.health <= 0:
		_wins += Vector2i(int(rival.health <= 0), int(player.health <= 0))
		player.health = Duelist.FULL_HEALTH
		rival.health = Duelist.FULL_HEALTH
	%PlayerHealth.value = player.health
	%RivalHealth.value = rival.health
	%Wins.text = "%d : %d" % [_wins.x, _wins.y]
