snippets:
  show_cable: ssh {host} sudo mlxlink -d {port_id} -m -c
