extends SceneTree
## Prints the seconds of one tick of Manki's hurtboxes: `plain`, or `fading` on every tick.

const TICKS := 10000


func _initialize() -> void:
	var character = load("res://rigtool_runtime/baked_character.gd").open("res://manki.json")
	var playhead = character.playhead()
	var fading := "fading" in OS.get_cmdline_user_args()
	var start := Time.get_ticks_usec()
	for tick in TICKS:
		playhead.advance()
		if fading and tick % 5 == 0:
			playhead.play("Run" if tick % 10 else "lmb_1")
		character.hurtboxes(playhead, Vector3(1, 0, 2), 0.5)
	print("%.9f" % ((Time.get_ticks_usec() - start) / 1e6 / TICKS))
	quit()
