#include "base/hostlist.hpp"

#include "base/pci.hpp"
#include "base/rank.hpp"
#include "support/support.hpp"

namespace gpuforensics::base {

TEST_CASE("a hostlist keeps widths, order and products") {
  CHECK(join(expand_hostlist("gpu[008-011,020],login1"), " ") == "gpu008 gpu009 gpu010 gpu011 gpu020 login1");
  CHECK(join(expand_hostlist("r[0-1]_n[9-10]"), " ") == "r0_n9 r0_n10 r1_n9 r1_n10");
  CHECK(join(expand_hostlist(" a, b\na "), " ") == "a b");
  CHECK(join(expand_hostlist("n[1-3,2-4]"), " ") == "n1 n2 n3 n4");
  CHECK(expand_hostlist("").empty());
}

TEST_CASE("a bad or huge hostlist is refused before it is expanded") {
  CHECK_CONTAINS(test::error_from([] { expand_hostlist("gpu[1-"); }), "not a host list");
  CHECK_CONTAINS(test::error_from([] { expand_hostlist("gpu[5-1]"); }), "backwards");
  CHECK_CONTAINS(test::error_from([] { expand_hostlist("n[1-99999999999]"); }), "--max-hosts");
  CHECK_CONTAINS(test::error_from([] { expand_hostlist("a[1-2000]b[1-2000]"); }), "--max-hosts");
  CHECK_CONTAINS(test::error_from([] { expand_hostlist("n[1-999999]"); }), "--max-hosts");
  CHECK_CONTAINS(test::error_from([] { expand_hostlist("a[1-60000],b[1-60000]"); }), "--max-hosts");
  CHECK_CONTAINS(test::error_from([] { expand_hostlist("n[1-[2-3]]"); }), "not a host list");
  CHECK_CONTAINS(test::error_from([] { count_hostlist("a[1-9999999999]b[1-9999999999]", UINT64_MAX); }),
                 "--max-hosts");
  CHECK(count_hostlist("a[1-1000000]b[1-1000000],c", UINT64_MAX) == 1'000'000'000'001);
}

TEST_CASE("formatting a hostlist inverts expanding it") {
  for (const char* list : {"gpu[008-011,020],login1", "n[9-11]", "10.0.0.1,10.0.0.2", "node-a,node-b"}) {
    CHECK(format_hostlist(expand_hostlist(list)) == list);
  }
}

TEST_CASE("a short host name drops the domain but not part of an address") {
  CHECK(short_host("gpu012.example.com") == "gpu012");
  CHECK(short_host("10.44.7.23") == "10.44.7.23");
}

TEST_CASE("ranks fold into ranges") {
  CHECK(format_ranks(*parse_ranks("20-31, 0-18", 100)) == "0-18,20-31");
  CHECK(format_ranks(*parse_ranks("0,2,4,6", 100), 2) == "0,2 and 2 more");
  CHECK_FALSE(parse_ranks("0-100", 100));
  CHECK_FALSE(parse_ranks("3-1", 100));
}

TEST_CASE("every spelling of a PCI address compares equal") {
  const auto address = PciAddress::parse("0000:3b:00.0");
  for (const char* text : {"PCI:0000:3b:00", "00000000:3B:00.0", "3b:00.0"})
    CHECK(PciAddress::parse(text) == address);
  CHECK(PciAddress::from_bus_id("3b000") == address);
  CHECK(PciAddress::from_bus_id("1801000")->text() == "0018:01:00.0");
  CHECK(PciAddress::parse("0000:10:1c.0") != PciAddress::parse("0000:10:1d.0"));
  CHECK_FALSE(PciAddress::parse("10:15"));
}

}  // namespace gpuforensics::base
