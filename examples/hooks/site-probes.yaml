# Probes and variables that a site adds to the built-in ones.
version: 1
variables:
  allowed: SITE_[A-Z_]*
probes:
  - id: bmc_sensors
    what: the BMC's sensors
    phase: hardware
    needs: ipmitool
    root: true
    run: ipmitool -I open sdr elist || restricted "only root may ask the BMC"
