@tool
extends VBoxContainer
## The bottom panel: lays its parts out.

const RigFindings := preload("findings.gd")
const RigSession := preload("session.gd")
const RigShapeList := preload("shape_list.gd")
const RigStage := preload("stage.gd")
const RigStateList := preload("state_list.gd")
const RigStatus := preload("status.gd")
const RigTimeline := preload("timeline.gd")
const RigTransport := preload("transport.gd")
const RigWidgets := preload("widgets.gd")
const _HINT := """Select a fighter in the scene.
To make one, right-click a model in the FileSystem dock, and choose Add as Character."""

var states: RigStateList
var transport: RigTransport
var timeline: RigTimeline
var tabs := TabContainer.new()
var shapes: RigShapeList
var findings: RigFindings
var status: RigStatus

var _session: RigSession
var _body := HSplitContainer.new()
var _hint := RigWidgets.label(_HINT)


func _init(session: RigSession, stage: RigStage) -> void:
	name = "Rigtool"
	_session = session
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED  # a state's name is the user's text
	custom_minimum_size.y = RigWidgets.scaled(260)
	states = RigStateList.new(session)
	transport = RigTransport.new(session, self)
	timeline = RigTimeline.new(session)
	shapes = RigShapeList.new(session, stage)
	findings = RigFindings.new(session)
	status = RigStatus.new(session)

	var scroller := ScrollContainer.new()
	scroller.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	scroller.add_child(timeline)
	var middle := VBoxContainer.new()
	middle.add_child(transport)
	middle.add_child(scroller)
	tabs.add_child(shapes)
	tabs.add_child(findings)
	var right := HSplitContainer.new()
	right.add_child(middle)
	right.add_child(tabs)
	right.split_offset = -roundi(RigWidgets.scaled(220))
	_body.add_child(states)
	_body.add_child(right)
	_body.split_offset = roundi(RigWidgets.scaled(220))
	_hint.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	_hint.vertical_alignment = VERTICAL_ALIGNMENT_CENTER
	for growing: Control in [scroller, middle, right, _body, _hint]:
		growing.size_flags_horizontal = Control.SIZE_EXPAND_FILL
		growing.size_flags_vertical = Control.SIZE_EXPAND_FILL
	for part: Control in [_hint, _body, status]:
		add_child(part)
	session.character_changed.connect(_show_body)
	_show_body()


func _show_body() -> void:
	_body.visible = _session.character != null
	_hint.visible = not _body.visible
