// The suspect node: each GPU between its NVLinks and the NIC that it uses.

function deviceCard(name, lines, isSuspect) {
  return el(isSuspect ? 'div.device.suspect' : 'div.device', el('b', name), lines.filter(Boolean).map((line) => el('div', line)));
}

function topologySection({topology: node}) {
  if (!node) return null;
  const nicCard = (nic) => deviceCard(nic.name, [nic.pci, ...nic.readings], nic.suspect);
  const slots = node.gpus.map((gpu) => el('div.slot',
    gpu.nvlink && [el('div.bus', `NVLink ×${gpu.nvlink.slice(2)}`), el('div.wire')],
    deviceCard(known(gpu.index) ? `GPU ${gpu.index}` : 'GPU', [known(gpu.rank) && `rank ${gpu.rank}`, gpu.pci, ...gpu.readings,
      gpu.switch && `switch ${gpu.switch}`, gpu.numa && `NUMA ${gpu.numa}`], gpu.suspect),
    gpu.nic && [el('div.wire', gpu.nic_path), nicCard(node.nics.find((nic) => nic.name === gpu.nic) ?? {name: gpu.nic, readings: []})]));
  const unpaired = node.nics.filter((nic) => !node.gpus.some((gpu) => gpu.nic === nic.name));
  const models = [...new Set(node.gpus.map((gpu) => gpu.model))];
  const hasPaths = node.gpus.some((gpu) => gpu.nvlink || gpu.nic_path || gpu.numa);
  return [
    el('p.faint', sentence(joined([node.host, ...models], ', ')), !hasPaths && ' Its NVLink and PCIe paths are not in the evidence: collect from the node to add them.'),
    el('div.node', slots), unpaired.length > 0 && el('div.node', unpaired.map(nicCard))];
}
