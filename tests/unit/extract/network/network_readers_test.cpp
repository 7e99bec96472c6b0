#include "support/support.hpp"
#include "unit/extract/node_files.hpp"

namespace gpuforensics::test {

TEST_CASE("every tool's port state reads in one spelling") {
  const std::string down = "physical_state=polling rate=10 state=down";
  check_reader_cases({
      {"ibstat, which panics after one adapter",
       "i.txt",
       "CA 'mlx5_4'\n\tFirmware version: 28.41.1000\n\tPort 1:\n\t\tState: Down\n\t\tPhysical state: "
       "Polling\n\t\tRate: 10\n"
       "\tPort 2:\n\t\tState: Initializing\nibpanic: [14] main: stat of IB device 'mlx5_5' failed\n",
       {"port mlx5_4 1 firmware=28.41.1000 " + down, "port mlx5_4 2 firmware=28.41.1000 state=init",
        "version nic_firmware 28.41.1000"},
       {"mlx5_5"}},
      {"ibstat that was cut inside a state",
       "i.txt",
       "CA 'mlx5_4'\n\tPort 1:\n\t\tRate: 400\n\t\tState: Ac",
       {"port mlx5_4 1 rate=400"},
       {"state="}},
      {"ibstatus",
       "i.txt",
       "Infiniband device 'mlx5_4' port 1 status:\n\tstate:\t\t 1: DOWN\n\tphys state:\t 2: "
       "Polling\n\trate:\t\t 10 Gb/sec (4X SDR)\n",
       {"port mlx5_4 1 " + down}},
      {"ibv_devinfo",
       "i.txt",
       "hca_id:\tmlx5_0\n\t\tport:\t1\n\t\t\tstate:\t\t\tPORT_ACTIVE (4)\n\t\t\tactive_mtu:\t\t4096 "
       "(5)\n\t\t\tlink_layer:\t\tInfiniBand\n",
       {"port mlx5_0 1 link_layer=infiniband mtu=4096 state=active"}},
      {"ibdev2netdev says nothing of the port's state",
       "i.txt",
       "mlx5_0 port 1 ==> ib0 (Down)\n",
       {"port mlx5_0 1 ib0 \n"}},
      {"rdma link",
       "i.txt",
       "link mlx5_0/1 state ACTIVE physical_state LINK_UP netdev eth2\n",
       {"port mlx5_0 1 eth2 physical_state=linkup state=active"}},
      {"one file of sysfs",
       "gpu07/mlx5_1/ports/1/counters/link_downed",
       "255\n",
       {"port mlx5_1 1 link_downed=255"}},
      {"sysfs through grep",
       "s.txt",
       "/sys/class/infiniband/mlx5_1/device/uevent:PCI_SLOT_NAME=0000:5e:00.0\n/sys/class/infiniband/mlx5_1/"
       "ports/1/state:4: ACTIVE\n"
       "/sys/class/infiniband/mlx5_1/ports/1/gid_attrs/ndevs/0:eth2\n/sys/class/infiniband/mlx5_1/ports/1/"
       "counters/port_xmit_data:9\n",
       {"port mlx5_1 1 0000:5e:00.0", "port mlx5_1 1 state=active", "port mlx5_1 1 eth2"},
       {"=9"}},
      {"perfquery",
       "p.txt",
       "$ perfquery -C mlx5_3\n# Port counters: Lid 5 port 1 (CapMask: "
       "0x5A00)\nLinkDownedCounter:...............3\n",
       {"port mlx5_3 1 lid=5 link_downed=3"}},
      {"mlxlink",
       "m.txt",
       "# mlxlink -d mlx5_2 -c\nOperational Info\nState                 : Active\nRecommendation        : "
       "Bad signal integrity\n"
       "Effective Physical BER : 2E-7\nRaw Physical BER : 1E-5\n",
       {"port mlx5_2 1 advice=Bad signal integrity bit_error_rate=2E-7 state=active"}},
      {"ethtool",
       "e.txt",
       "$ ethtool eth2\nSettings for eth2:\n\tSpeed: 200000Mb/s\n\tLink detected: yes\n$ ethtool -S "
       "eth2\nNIC statistics:\n  rx_crc_errors_phy: 88\n",
       {"port 1 eth2 rate=200 state=active", "port 1 eth2 receive_errors=88"}},
  });
}

TEST_CASE("the switches' tools") {
  check_reader_cases({
      {"ibqueryerrors",
       "q.txt",
       "Errors for 0x1a2b \"leaf01\"\n   GUID 0x1a2b port ALL: [SymbolErrorCounter == 500]\n"
       "   GUID 0x1a2b port 7: [SymbolErrorCounter == 412] [LinkDownedCounter == 3]\n",
       {"type switch_counters", "port leaf01 7 link_downed=3 symbol_errors=412"},
       {"symbol_errors=500"}},
      {"a clean fabric is evidence too",
       "q.txt",
       "## Summary: 40 nodes checked, 0 bad nodes found\n",
       {"type switch_counters"}},
      {"ibdiagnet",
       "d.log",
       "-E- Link: S7c/N7c/P28<-->gpu07/mlx5_2/P1 - Unexpected actual link width 1x\n",
       {"switch.link_slow", "end_host=gpu07 end_nic=mlx5_2"}},
      {"UFM",
       "event.log",
       "2026-03-04 02:14:07.120 [51] [329] WARNING Site [s] [Fabric_Topology] Link [Source 01_1  TO Dest: "
       "03_7]: Link went down: "
       "(Computer:gpu07 mlx5_2) 01:1 - (Switch:leaf01) 03:7\n",
       {"type switch_events", "switch.link_down", "end_host=gpu07 end_nic=mlx5_2"}},
  });
}

TEST_CASE("interfaces, PCI devices and NCCL's topology") {
  check_reader_cases({
      {"ip addr",
       "ip.txt",
       "1: lo: <LOOPBACK,UP> mtu 65536 qdisc noqueue state UNKNOWN\n    inet 127.0.0.1/8 scope host lo\n"
       "2: ib0: <BROADCAST,UP> mtu 4092 qdisc mq state UP\n    inet 10.1.0.7/16 brd 10.1.255.255 scope "
       "global ib0\n    inet6 fe80::1/64 scope link\n",
       {"interface ib0 10.1.0.7 mtu=4092 state=up"},
       {"127.0"}},
      {"ip -j",
       "ip.json",
       R"([{"ifindex":2,"ifname":"eth0","mtu":9000,"operstate":"DOWN","addr_info":[{"local":"10.0.0.7"}]}])",
       {"interface eth0 10.0.0.7 mtu=9000 state=down"}},
      {"lspci",
       "l.txt",
       "18:00.0 PCI bridge: Broadcom PEX890xx\n\t\tLnkSta:\tSpeed 2.5GT/s (downgraded), Width "
       "x1\n\t\tACSCtl:\tSrcValid+ TransBlk-\n"
       "19:00.0 3D controller: NVIDIA Corporation Device 2330 (rev a1)\n\t\tLnkSta:\tSpeed 32GT/s, Width x8 "
       "(downgraded)\n"
       "0018:01:00.0 3D controller [0302]: NVIDIA Corporation Device [10de:2941] (rev ff)\n",
       {"pci gpu 0000:19:00.0 pcie_speed=32 pcie_width=8", "pci gpu 0018:01:00.0 lost=yes",
        "pci.acs_devices=1"},
       {"0000:18:00"}},
      {"NCCL's topology",
       "topo.xml",
       R"(<!-- <not this> -->
<system version="1"><cpu numaid="1"><pci busid="0000:17:00.0" class="0x060400">
<pci busid="0000:19:00.0" class="0x030200"><gpu dev="0"><nvlink target="0000:83:00.0" count="4"/></gpu></pci>
<pci busid="0000:1a:00.0" class="0x020700"><nic><net name="mlx5_0" port="1"/></nic></pci>
</pci></cpu></system>)",
       {"pci gpu 0000:19:00.0", "port mlx5_0 1 0000:1a:00.0", "0000:19:00.0 to NUMA 1",
        "0000:1a:00.0 to PCIe switch 0000:17:00.0", "to 0000:83:00.0 NV4"}},
  });
}

}  // namespace gpuforensics::test
