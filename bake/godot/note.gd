@tool
extends RefCounted
## The places in a note, which is what an arena keeps of one fighter on one tick.
##
## A note is a plain Array. An arena makes and drops one for each fighter on each tick, and an
## object would cost several times as much. `placement.gd` reads one.

enum {
	HERO,
	FEET,
	YAW_RAD,
	TEAM,
	## How far from the feet, across the ground, its hurtboxes reach.
	GIRTH_M,
	## Whether its states have hitboxes that are yet to close.
	IS_ARMED,
	## Whether one of those may be open.
	IS_SWINGING,
	STACKS,
	ELAPSED,
	SPEED_STEPS,
	STEP,
	FROZEN,
	AIM_STEPS,
	BLEND_STEPS,
	CONDITION_BITS,
	LONE,
	## These two are null until they are first asked for.
	HURTBOX_ENDS,
	PLAYHEAD_HEX,
}
