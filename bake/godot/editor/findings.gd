@tool
extends VBoxContainer
## What `rigtool check` finds, kept up to date, and the button that runs `rigtool verify`.

const RigSession := preload("session.gd")
const RigWidgets := preload("widgets.gd")
## Edits often come one after another, and only the last needs a check.
const _REST_S := 1.0

var tree := RigWidgets.list()
var verify_button: Button

var _session: RigSession
var _timer := Timer.new()
# Each row is {icon, text, tip, finding}.
var _checked: Array[Dictionary] = []
var _verified: Array[Dictionary] = []
# Counts what makes a report out of date.
var _revision := 0
var _reported_on := []


func _init(session: RigSession) -> void:
	name = "Findings"
	_session = session
	var bar := HBoxContainer.new()
	verify_button = RigWidgets.tool_button(
		"Play",
		"Prove in a headless Godot that the baked points sit on the bones.",
		_verify,
		"Verify"
	)
	bar.add_child(RigWidgets.tool_button("Reload", "Check again.", _check, "Check"))
	bar.add_child(verify_button)
	add_child(bar)
	add_child(tree)
	add_child(_timer)
	_timer.one_shot = true
	_timer.timeout.connect(_check)
	tree.allow_reselect = true
	tree.item_selected.connect(_go_to_selected)
	session.document_changed.connect(_on_document_changed)


func _on_document_changed() -> void:
	var document := _session.document
	if document == null or document.values.is_empty() or not document.is_settled():
		return
	var now := [document.path, document.values.hash(), _session.character]
	if now != _reported_on:
		if _reported_on.is_empty() or now[0] != _reported_on[0]:
			_checked = []
		_reported_on = now
		_revision += 1
		_verified = []
		_fill()
		_timer.start(_REST_S)


func _check() -> void:
	var answer := await _run(["check"], "Checking")
	if answer.is_empty():
		return
	_checked = []
	for finding: Dictionary in answer.report.findings if answer.report else []:
		var icon := "StatusError" if finding.severity == "error" else "StatusWarning"
		_checked.append(
			_row(icon, finding.message, "%s\n[%s]" % [finding.fix, finding.rule], finding)
		)
	var count := _checked.size()
	if answer.error:
		_checked.append(_row("StatusError", answer.error))
	elif count == 0:
		_checked.append(_row("StatusSuccess", "Check found nothing."))
	if get_parent() is TabContainer:
		get_parent().set_tab_title(
			get_index(false), "Findings (%d)" % count if count else "Findings"
		)
	_fill()


func _verify() -> void:
	verify_button.disabled = true
	var godot := OS.get_environment("GODOT")
	var answer := await _run(
		["verify", "--godot", godot if godot else OS.get_executable_path()], "Verifying"
	)
	verify_button.disabled = false
	if answer.is_empty():
		return
	_verified = []
	if answer.error:
		_verified.append(_row("StatusError", answer.error))
	for report: Dictionary in answer.report.characters if answer.report else []:
		if report.passed:
			var text := "Verified: %d states, %d ticks." % [report.states, report.ticks]
			_verified.append(_row("StatusSuccess", text, "\n".join(report.notes)))
		for failure: String in report.failures:
			_verified.append(_row("StatusError", failure))
	_fill()


# Empty if the character has changed meanwhile.
func _run(arguments: Array, doing: String) -> Dictionary:
	var document := _session.document
	if document == null:
		return {}
	var revision := _revision
	var answer := await _session.builder.reader.run(arguments + [document.path], doing)
	return answer if revision == _revision and document.is_settled() else {}


static func _row(icon: String, text: String, tip := "", finding := {}) -> Dictionary:
	return {icon = icon, text = text, tip = tip, finding = finding}


func _fill() -> void:
	tree.clear()
	var root := tree.create_item()
	for row in _verified + _checked:
		var item := RigWidgets.row(root, row.text, row.icon, row.finding)
		item.set_autowrap_mode(0, TextServer.AUTOWRAP_WORD_SMART)
		item.set_tooltip_text(0, row.tip)


func _go_to_selected() -> void:
	var finding: Dictionary = tree.get_selected().get_metadata(0)
	if _session.character == null or not finding.get("clip"):
		return
	var states: Dictionary = _session.character.sidecar.states
	var plays_it := func(name: String) -> bool: return finding.clip in states[name].tracks
	var names: Array = (
		[finding.clip] if states.has(finding.clip) else states.keys().filter(plays_it)
	)
	if names:
		_session.show_state(names[0])
		_session.pause_at(finding.tick if finding.get("tick") else 0)
