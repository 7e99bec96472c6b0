// Every rank, by host, coloured by how it ended.

const MOST_NUMBERED_RANKS = 256;

function rankDetail(cell, name, lines, input) {
  const hasLast = lines?.last.length > 0;
  return el(`div.${cell.group.role}`,
    el('p', el('b', name), !cell.source.file && !hasLast && ' left no log.'),
    cell.source.file && (cell.group.abnormal || !hasLast) && [el('h3', cell.group.abnormal ? 'Its first abnormal line' : 'Its last line'), excerpt(cell.source)],
    hasLast && [el('h3', 'Its last lines'), el('div.last', lineList(lines.last))],
    lines?.odd.length > 0 && [el('h3', 'What sets it apart'), el('div.odd', lines.odd.map((odd) => [el('p.faint', odd.why), lineList([odd.source])]))],
    input && command(`gpuforensics logs ${input} --rank ${cell.rank} --tail 50`));
}

function ranksSection({ranks, input}) {
  if (!ranks) return null;
  const cells = ranks.cells.map(([rank, group, host, gpu, file, line, text]) =>
    ({rank, gpu, group: ranks.groups[group], host: ranks.names[host], source: {file: ranks.names[file], line, text}}))
    .sort((a, b) => a.rank - b.rank);
  const groups = [...ranks.groups].sort((a, b) => (b.role === 'cause') - (a.role === 'cause') || b.count - a.count);
  const shades = {};
  for (const group of groups) {
    shades[group.role] = (shades[group.role] ?? -1) + 1;
    group.look = `${group.role}.shade${shades[group.role] % 4}`;
  }

  const isDense = cells.length > MOST_NUMBERED_RANKS;
  const place = (cell) => joined([`Rank ${cell.rank}`, cell.host, known(cell.gpu) && `GPU ${cell.gpu}`]);
  const byHost = new Map();
  cells.forEach((cell, index) => {
    if (!byHost.has(cell.host)) byHost.set(cell.host, []);
    byHost.get(cell.host).push(el(`i.${cell.group.look}`, {'data-cell': index, title: place(cell), ...choosable(place(cell), () => select(cell)), tabindex: index === 0 || cell.group.role === 'cause' ? 0 : -1}, !isDense && String(cell.rank)));
  });

  const detail = el('div.detail', {'aria-live': 'polite'});
  const select = (cell) => cell && detail.replaceChildren(rankDetail(cell, place(cell), ranks.lines[cell.rank], input));
  // Tab reaches the first rank and the suspect, and the arrow keys the others.
  const onkeydown = (event) => {
    const step = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -8, ArrowDown: 8}[event.key];
    if (!step) return;
    event.preventDefault();
    event.currentTarget.querySelector(`[data-cell="${Number(event.target.dataset.cell) + step}"]`)?.focus();
  };
  select(cells.find((cell) => cell.group.role === 'cause'));
  return [
    el('p.faint', `${counted(cells.length, 'rank')}, grouped by host and coloured by the first abnormal thing that each logged. `, el('span.hint', 'Choose one for its lines, by a click or with the arrow keys and Enter.')),
    el(isDense ? 'div.hosts.dense' : 'div.hosts', {onclick: (event) => select(cells[event.target.dataset.cell]), onkeydown},
      [...byHost].map(([host, own]) => el('div', !isDense && el('span', host || 'Host unknown'), el('div.cells', own)))),
    el('div.legend.stacked', groups.map((group) => el('span', el(`i.swatch.${group.look}`), group.summary))),
    detail];
}
