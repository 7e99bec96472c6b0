# An Xid that is found in DCGM's time series.
kinds:
  - id: telemetry.xid
    role: notice
    on: node
    says: "{device} reported Xid {code}[ ({name})] to DCGM"
    fields: {xid: true}
