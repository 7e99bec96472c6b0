// The evidence matrix, the triage checklist, drift and gaps.

const DECISIONS = {escalate_now: 'Escalate now.', collect_once_more: 'Collect once more.', stop_reproducing: 'Stop reproducing.'};

function matrixSection({matrix}) {
  const need = (each) => el('p.faint', `${sentence(joined([each.what, each.reason ?? each.coverage], ': '))} `, sentence(each.remedy), command(each.command));
  return [
    el('p', el('b', DECISIONS[matrix.decision]), ' ', matrix.decision_reason),
    table('table.checks', ['Status', 'Question', 'What the evidence says'], matrix.questions.map((question) => {
      const lacking = question.needs.filter((each) => each.mandatory && each.status !== 'pass');
      return [badge(question.status), question.question, [el('p', question.answer),
        lacking.length > 0 && el('details', el('summary.faint', `${counted(lacking.length, 'gap')}, and how to fill ${lacking.length > 1 ? 'each' : 'it'}`), lacking.map(need))]];
    }))];
}

function triageSection({triage}) {
  const rows = (checks) => table('table.checks', ['Status', 'Check', 'Seen'], checks.map((check) => [
    badge(check.status), check.title, el(`div.${check.status}`, el('p', check.value), check.advice && el('p.faint', check.advice),
      check.missing_hosts && el('p.faint', `No evidence from ${check.missing_hosts}.`), folded([check.source]))]));
  const isGrave = (check) => check.status === 'fail' || check.status === 'warn';
  return triage.questions.map((question) => {
    const others = question.checks.filter((check) => !isGrave(check));
    const tally = [['pass', 'passed'], ['unknown', 'without evidence'], ['not_applicable', 'not applicable']].map(([status, text]) => {
      const count = others.filter((check) => check.status === status).length;
      return count > 0 && `${count} ${text}`;
    });
    return [el('h3', question.title, ' ', badge(question.status)), rows(question.checks.filter(isGrave)),
      others.length > 0 && el('details', el('summary.faint', `Checks: ${joined(tally, ', ')}`), rows(others))];
  });
}

function driftSection({drift}) {
  const baseline = drift.baseline === 'run' ? 'the good run' : 'most nodes';
  return [
    drift.differences.length === 0 && el('p', drift.inconclusive ? `Drift cannot be ruled out: ${drift.inconclusive}.` : `Nothing that was collected differs from ${baseline}.`),
    table('table', ['What', 'On', 'Is', `On ${baseline}`], drift.differences.map((each) =>
      [each.name, each.hosts, [el('p', each.value ?? 'absent'), folded([each.source])], each.expected ?? 'absent'])),
    more(drift.differences_omitted, 'differences'),
    drift.unchanged.length > 0 && el('details', el('summary.faint', 'What is the same'),
      table('table', ['What', 'Value'], drift.unchanged.map((each) => [each.name, each.value])), more(drift.unchanged_omitted, 'values'))];
}

function coverageSection({verdict}) {
  return [
    table('table', ['Missing', 'Why'], verdict.gaps.map((gap) => [capital(gap.what), [joined([sentence(gap.why), gap.remedy], ' '), command(gap.command)]])),
    more(verdict.omitted.gaps, 'gaps'),
    table('table', ['Found', 'Files', 'Hosts', 'Ranks'], verdict.coverage.map((each) => [spaced(each.type), String(each.files), each.hosts, each.ranks]))];
}
