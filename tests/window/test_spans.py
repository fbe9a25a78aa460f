"""Spans in the window: their Details, ROS 2's messages, and ftrace's markers."""

from harness import WindowTest, main
from steps import click_on
from traces import recorder

event, record = recorder.event, recorder.record
US = 1000


def ros(at, node, name, **fields):
    return event(at * US, f"ros2:{name}", (node, node), **fields)


def pipeline():
    """Node 1 publishes /image, on which node 2 publishes /plan for node 3. The second is late."""
    events = []
    for node, topic in ((1, "/image"), (2, "/plan")):
        events += [
            ros(1, node, "rcl_publisher_init", publisher_handle=2, topic_name=topic),
            ros(1, node + 1, "rcl_subscription_init", subscription_handle=4, node_handle=1,
                rmw_subscription_handle=5, topic_name=topic),
            ros(1, node + 1, "rclcpp_subscription_init", subscription_handle=4, subscription=6),
            ros(1, node + 1, "rclcpp_subscription_callback_added", subscription=6, callback=9)]
    for at, delay in ((100, 20), (1000, 450), (2000, 30)):
        for node, latency in ((1, 0), (2, delay), (3, 7)):
            stamp, at = at, at + latency + 1
            if node > 1:
                events += [ros(at, node, "rmw_take", rmw_subscription_handle=5,
                               source_timestamp=stamp)]
            events += [ros(at + 1, node, "callback_start", callback=9, is_intra_process=0),
                       ros(at + 2, node, "rcl_publish", publisher_handle=2),
                       ros(at + 3, node, "rmw_publish", timestamp=at + 3),
                       ros(at + 4, node, "callback_end", callback=9)]
            at += 3
    return events


class Spans(WindowTest):
    def test_the_slowest_message_is_found_and_followed(self):
        weft = self.open(record(self.home / "trace", pipeline()))
        click_on(weft, "Latency", "page tab")
        click_on(weft, "ROS 2 Callbacks", "label")
        click_on(weft, "ROS 2 Messages", "label")
        click_on(weft, "453 µs", "label")
        weft.find("Published by")
        weft.key("bracketright")
        weft.wait(lambda: weft.lookup("Duration: 10 µs"), "the next hop")
        weft.key("bracketright")
        weft.find("publishes no message")
        click_on(weft, "Previous hop")
        weft.wait(lambda: weft.lookup("Duration: 453 µs"), "the first hop")

    def test_a_call_has_its_self_time_and_fields(self):
        weft = self.open(record(self.home / "trace", [
            event(at * US, f"lttng_ust_cyg_profile:func_{what}", 1, addr=address, call_site=4242)
            for at, what, address in ((10, "entry", 16), (20, "entry", 32), (50, "exit", 32),
                                      (110, "exit", 16))]))
        click_on(weft, "Latency", "page tab")
        click_on(weft, "0x10", "label")
        weft.find("Self time: 70 µs")
        weft.find("call_site: 4242")

    def test_a_wait_names_the_holder(self):
        weft = self.open(record(self.home / "trace", [
            event(at * US, f"lttng_ust_pthread:pthread_mutex_{what}", thread, mutex=64, status=0)
            for at, what, thread in ((5, "lock_acq", (7, 7)), (10, "lock_acq", 2),
                                     (20, "lock_req", 1), (50, "unlock", 2), (53, "lock_acq", 1),
                                     (60, "unlock", (7, 7)))]))
        click_on(weft, "Latency", "page tab")
        click_on(weft, "0x40", "label")
        self.assertRegex(weft.find("Held by: ").name, r"\b2\b")
        weft.find("waited 33 µs for the lock 0x40, held by thread 2")
        click_on(weft, "Held by", "label")
        weft.find("Duration: 40 µs")

    def test_a_system_call_has_its_arguments_and_result(self):
        weft = self.open("--demo")
        weft.go_to("1798176113.03")
        weft.choose_thread("control")
        weft.find("Result: 0")
        weft.find("op: 128")

    def test_a_markers_counter_gets_a_lane(self):
        weft = self.open(record(self.home / "trace", [
            event(at * US, "print", 1, buf=f"C|1|backlog|{at}") for at in (1, 5, 9)]))
        click_on(weft, "Timeline")
        weft.wait(lambda: weft.key(*["Up"] * 8, "Down") or "backlog" in weft.description(), "it")


if __name__ == "__main__":
    main()
