# What DCGM's tests mean. A test can fail for a reason of another kind, such as a memory test
# on a GPU that overheats, so the first rule that fits its message decides, and its name counts only after that.
rules:
  - id: dcgm.set-up
    stage: early
    why: This test checks how the node is set up or whether it is idle, and finds no fault of a GPU.
    when:
      kind: dcgm.failed
      any:
        - test: {matches: '(?i)persistence|environment|graphics proc|permissions|denylist|blacklist'}
        - message: {matches: '(?i)persistence mode|environment variable|graphics process|skipping|ECC is not enabled|MCUTIL|already in use'}
    then: {set: {role: notice}}
    examples:
      - files: {diag.txt: '| Persistence Mode | Fail - GPU: 0 |'}
        expect: {domain: none}
      - files:
          diag.txt: |
            | GPU Memory | Fail - GPU: 0 |
            | Warning | Error using CUDA API cuCtxCreate |
        fires: false
        expect: {domain: ambiguous}
  - id: dcgm.heat
    stage: early
    why: DCGM saw the GPU too hot, or slowed by heat.
    when: {kind: [dcgm.failed, dcgm.warned], message: {matches: '(?i)thermal (violation|slowdown)|temperature .*exceed|too hot|_thermal'}}
    then: {set: {role: fault, cause: gpu_thermal, weight: slow, fatal: false}}
    examples:
      - files: {diag.txt: "| GPU Memory | Fail - GPU: 0 |\n| Warning | Thermal violations totaling 13.3 seconds |"}
        expect: {sub_domain: gpu_thermal, gpu: 0}
      - files: {diag.txt: "| Diagnostic | Warn - GPU: 0 |\n| Warning | The temperature sensor is not supported |"}
        fires: false
        expect: {domain: none}
  - id: dcgm.gpu-gone
    stage: early
    why: DCGM found that the GPU had left the bus.
    when: {kind: dcgm.failed, role: fault, cause: {present: false}, message: {matches: '(?i)fallen off|GPU is lost|XID 79\b'}}
    then: {set: {cause: gpu_off_bus, weight: failing}}
    examples:
      - files: {diag.txt: "| Diagnostic | Fail - GPU: 0 |\n| Warning | Found XID 79 error |"}
        expect: {sub_domain: gpu_off_bus}
      - files: {diag.txt: "| Diagnostic | Fail - GPU: 0 |\n| Warning | Found XID 13 error |"}
        fires: false
        expect: {domain: ambiguous}
  - id: dcgm.fabric-manager
    stage: early
    why: DCGM found that Fabric Manager had not set up the fabric.
    when:
      kind: dcgm.failed
      role: fault
      cause: {present: false}
      any: [{test: {matches: '(?i)fabric manager'}}, {message: {matches: '(?i)fabric manager|system not yet initialized'}}]
    then: {set: {cause: fabric_manager}}
    examples:
      - files: {diag.txt: "| PCIe | Fail - All |\n| Warning | Error using CUDA API: system not yet initialized |"}
        expect: {sub_domain: fabric_manager}
      - files:
          diag.txt: |
            | GPU Memory | Fail - GPU: 0 |
            | Warning | Error using CUDA API cuCtxCreate |
        fires: false
        expect: {domain: ambiguous}
  - id: dcgm.nvlink
    stage: early
    why: DCGM found an NVLink down or in error.
    when: {kind: dcgm.failed, role: fault, cause: {present: false}, any: [{test: {matches: '(?i)nvlink'}}, {message: {matches: '(?i)nvlink'}}]}
    then: {set: {cause: nvlink}}
    examples:
      - files: {diag.txt: "| PCIe | Fail - GPU: 3 |\n| Warning | GPU 3's NvLink link 5 is currently down |"}
        expect: {sub_domain: nvlink, gpu: 3}
      - files: {diag.txt: "| PCIe | Warn - GPU: 3 |\n| Warning | NvLink counters could not be read |"}
        fires: false
        expect: {domain: none}
  - id: dcgm.slow
    stage: early
    why: The GPU worked, but more slowly than its peers or its specification.
    when: {kind: dcgm.failed, role: fault, cause: {present: false}, message: {matches: '(?i)GFLOPs.*below|stress level.*not reach|memory bandwidth'}}
    then: {set: {cause: gpu_straggler, weight: slow, fatal: false}}
    examples:
      - files: {diag.txt: "| Diagnostic | Fail - GPU: 5 |\n| Warning | Detected 511 GFLOPs which is below the threshold |"}
        expect: {sub_domain: gpu_straggler}
      - files: {diag.txt: "| Memory Bandwidth | Fail - GPU: 5 |\n| Warning | Skipping the memory bandwidth test |"}
        fires: false
        expect: {domain: none}
  - id: dcgm.memory
    stage: early
    why: DCGM found faulty GPU memory.
    when:
      kind: dcgm.failed
      role: fault
      cause: {present: false}
      any:
        - message: {matches: '(?i)uncorrectable|double.bit|\bDBE|\bECC|remap|retire|(un)?contained|memory (error|mismatch)|faulty memory'}
        - {test: {matches: '(?i)^(gpu )?memory( system)?$|memtest|remap|retirement'}, not: {message: {matches: '(?i)CUDA API|allocat'}}}
    then: {set: {cause: gpu_memory}}
    examples:
      - files: {diag.txt: '| Page Retirement/Row Remap | Fail - GPU: 1 |'}
        expect: {sub_domain: gpu_memory, gpu: 1}
      - files: {diag.txt: "| GPU Memory | Fail - GPU: 0 |\n| Warning | Unable to allocate 90% of the memory |"}
        fires: false
        expect: {domain: ambiguous}
  - id: dcgm.power
    stage: early
    why: The GPU could not draw the power that it needs.
    when:
      kind: dcgm.failed
      role: fault
      cause: {present: false}
      any:
        - message: {matches: '(?i)power'}
        - {test: {matches: '(?i)power|pulse'}, not: {message: {matches: '(?i)CUDA API'}}}
    then: {set: {cause: gpu_power, weight: slow, fatal: false}}
    examples:
      - files: {diag.txt: '| Targeted Power | Fail - GPU: 1 |'}
        expect: {sub_domain: gpu_power}
      - files: {diag.txt: "| Targeted Power | Fail - GPU: 1 |\n| Warning | Error using CUDA API cudaMalloc |"}
        fires: false
        expect: {domain: ambiguous}
  - id: dcgm.pcie
    stage: early
    why: The GPU's PCIe link is slow, narrow or in error.
    when: {kind: dcgm.failed, role: fault, cause: {present: false}, test: {matches: '(?i)pcie'}, not: {message: {matches: '(?i)CUDA API'}}}
    then: {set: {cause: pcie, weight: weak}}
    examples:
      - files: {diag.txt: '| PCIe | Fail - GPU: 1 |'}
        expect: {sub_domain: pcie}
      - files: {diag.txt: "| PCIe | Fail - GPU: 1 |\n| Warning | Error using CUDA API cudaMalloc |"}
        fires: false
        expect: {domain: ambiguous}
  - id: dcgm.firmware
    stage: early
    why: The GPU's own record of its configuration is corrupt.
    when: {kind: dcgm.failed, role: fault, cause: {present: false}, any: [{test: {matches: '(?i)inforom'}}, {message: {matches: '(?i)inforom'}}]}
    then: {set: {cause: gpu_firmware, weight: weak}}
    examples:
      - files: {diag.txt: '| Inforom | Fail - GPU: 1 |'}
        expect: {sub_domain: gpu_firmware}
      - files: {diag.txt: '| Inforom | Pass - GPU: 1 |'}
        fires: false
        expect: {domain: none}
  - id: dcgm.library
    stage: early
    why: DCGM could not load one of the driver's libraries.
    when: {kind: dcgm.failed, role: fault, cause: {present: false}, test: {matches: '(?i)library'}}
    then: {set: {cause: library, weight: weak, confidence: medium}}
    examples:
      - files: {diag.txt: '| CUDA Main Library | Fail - All |'}
        expect: {sub_domain: library}
      - files:
          diag.txt: |
            | GPU Memory | Fail - GPU: 0 |
            | Warning | Error using CUDA API cuCtxCreate |
        fires: false
        expect: {domain: ambiguous}
  - id: dcgm.unexplained
    stage: early
    why: A test failed and does not say why, so any fault that does comes first.
    when: {kind: dcgm.failed, role: fault, cause: {present: false}}
    then: {set: {weight: weak, suspects: [gpu_firmware, gpu_memory, device_config]}}
    examples:
      - files: {diag.txt: "| GPU Memory | Fail - GPU: 0 |\n| Warning | Error using CUDA API cuCtxCreate |"}
        expect: {domain: ambiguous, gpu: 0}
      - files:
          diag.txt: |
            | CUDA Main Library | Fail - All |
        fires: false
        expect: {sub_domain: library}
