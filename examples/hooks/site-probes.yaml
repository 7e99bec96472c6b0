# Probes and variables that a site adds to the built-in ones.
version: 1
variables:
  allowed: SITE_[A-Z_]*
probes:
  - id: bmc_events
    what: the BMC's event log
    needs: ipmitool
    root: true
    run: ipmitool sel elist last 200 || restricted "only root may ask the BMC"
