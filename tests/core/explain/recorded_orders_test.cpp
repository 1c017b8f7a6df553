#include "tests/support/recorded_orders.h"

#include "core/storage/capture_file.h"
#include "tests/support/environment.h"

namespace overlapse::test {
namespace {

Capture recordingOfOrders(const std::string& name) {
  return loadCapture(fixture("orders/" + name + ".ovl"));
}

TEST(OrdersOnAnH100, EachWaitNamesWhatItWasFor) {
  expectWaitsOfOrders(recordingOfOrders);
}

TEST(OrdersOnAnH100, MemoryBatchesDomainsAndDeviceGraphsAreThere) {
  expectOtherRecordsOfOrders(recordingOfOrders);
}

}  // namespace
}  // namespace overlapse::test
