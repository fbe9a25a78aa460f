"""Plays a periodic thread on a Linux kernel, as LTTng would record it, and plants one fault."""

import random

from recorder import record

MS, US = 1_000_000, 1000
START = 1_700_000_000_000 * MS
KERNEL = 'env { tracer_name = "lttng-modules"; domain = "kernel"; hostname = "box"; };\n'
DISK = 254 << 20
FAULTS = ["preempted", "priority-inversion", "lock", "inherit", "thread", "throttled", "quota",
          "disk", "fsync", "page-faults", "interrupts", "own-work"]
# What each recording leaves out, by the start of the events' names.
RECORDINGS = {
    "all": (),
    "no timers": ("timer_",),
    "no calls": ("syscall_", "x86_exceptions"),
    "scheduler": ("timer_", "syscall_", "x86_", "irq_", "block_", "net_", "lttng_"),
}


class Thread:
    def __init__(self, tid, name, prio, cpu):
        self.tid, self.name, self.prio, self.cpu = tid, name, prio, cpu


class Kernel:
    """The events of what it is told to do. Each step takes a little time."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.events, self.now = [], START
        self.cpus = self.random.sample(range(4), 4)
        self.running = {cpu: Thread(0, f"swapper/{cpu}", 20, cpu) for cpu in self.cpus}
        self.idle = dict(self.running)
        self.tids = self.random.sample(range(100, 30000), 12)

    def thread(self, prio, cpu, name=None):
        tid = self.tids.pop()
        return Thread(tid, name or f"t{self.random.randrange(1000)}", prio, self.cpus[cpu])

    def log(self, cpu, event, **fields):
        self.now += self.random.randrange(1 * US, 4 * US)
        self.events.append((self.now, event, None, cpu, fields))

    def switch(self, to, state, cpu=None):
        cpu = to.cpu if to else cpu
        old, new = self.running[cpu], to or self.idle[cpu]
        self.log(cpu, "sched_switch", prev_comm=old.name, prev_tid=old.tid, prev_prio=old.prio,
                 prev_state=state, next_comm=new.name, next_tid=new.tid, next_prio=new.prio)
        self.running[cpu] = new

    def run(self, thread):
        self.switch(thread, 0)

    def block(self, thread, state=1, to=None):
        self.switch(to, state, thread.cpu)

    def wake(self, thread, cpu):
        for event in "sched_waking", "sched_wakeup":
            self.log(cpu, event, comm=thread.name, tid=thread.tid, prio=thread.prio,
                     target_cpu=thread.cpu)

    def enter(self, thread, call, **fields):
        self.log(thread.cpu, f"syscall_entry_{call}", **fields)

    def leave(self, thread, call):
        self.log(thread.cpu, f"syscall_exit_{call}", ret=0)

    def interrupt(self, cpu, name, work):
        self.log(cpu, "irq_handler_entry", irq=9, name=name)
        work()
        self.log(cpu, "irq_handler_exit", irq=9, ret=1)

    def start(self, thread):
        """As some device wakes it."""
        self.interrupt(thread.cpu, "gpio", lambda: self.wake(thread, thread.cpu))
        self.run(thread)

    def sleep(self, thread, due):
        """Until its timer has woken it. The timer's clock is not the trace's."""
        self.enter(thread, "clock_nanosleep", flags=1)
        self.log(thread.cpu, "timer_hrtimer_start", hrtimer=thread.tid, softexpires=due - START)
        if due > self.now or self.random.random() < 0.5:
            self.block(thread)
        self.now = max(self.now, due + self.random.randrange(5 * US, 60 * US))
        self.log(thread.cpu, "x86_irq_vectors_local_timer_entry", vector=236)
        self.log(thread.cpu, "timer_hrtimer_expire_entry", hrtimer=thread.tid,
                 now=self.now - START)
        self.wake(thread, thread.cpu)
        self.log(thread.cpu, "timer_hrtimer_expire_exit", hrtimer=thread.tid)
        self.log(thread.cpu, "x86_irq_vectors_local_timer_exit", vector=236)

    def resume(self, thread):
        if self.running[thread.cpu] is not thread:
            self.run(thread)
        self.leave(thread, "clock_nanosleep")

    def request(self, thread, sector):
        self.log(thread.cpu, "block_rq_issue", dev=DISK, sector=sector)

    def complete(self, cpu, sector, woken=None):
        def work():
            self.log(cpu, "block_rq_complete", dev=DISK, sector=sector)
            if woken:
                self.wake(woken, cpu)
        self.interrupt(cpu, "virtio1", work)


class Story(Kernel):
    """Sets `victim`, and for a fault `culprit`, which may be None, and when the cycle was `due`."""

    def __init__(self, seed, fault=None, habit=None):
        super().__init__(seed)
        self.period = self.random.choice([2, 5, 10, 16, 20, 50]) * MS
        self.length = 25 * MS + self.random.randrange(self.period, 5 * self.period)
        self.victim = self.thread(20 if fault == "quota" else -self.random.randrange(50, 90), 0)
        self.culprit, self.dues = None, []
        self.habit = habit or self.random.choice(["catch up", "skip", "relative"])
        count = self.random.randrange(30, 80)
        self.log(0, "lttng_statedump_block_device", dev=DISK, diskname="vda")
        self.log(0, "x86_exceptions_page_fault_user", address=0)
        for cpu in range(4):
            self.start(other := self.thread(20, cpu))
            self.block(other)
        self.play(count, fault, self.random.randrange(5, count - 5))

    def play(self, count, fault, when):
        victim, work = self.victim, self.period // self.random.randrange(4, 20)
        self.start(victim)
        self.now += 8 * self.period  # starting up
        due = self.now + self.period
        for cycle in range(count):
            self.sleep(victim, due)
            self.dues.append(due)
            if cycle == when and fault in ("preempted", "throttled", "quota"):
                self.keep_off(fault)
            self.resume(victim)
            if cycle == when and fault not in (None, "preempted", "throttled", "quota"):
                getattr(self, "server" if fault == "thread" else fault.replace("-", "_"))()
            self.now += int(work * self.random.uniform(0.7, 1.3))
            if cycle == when:
                self.due, self.end = due, self.now
            due = self.now + self.period if self.habit == "relative" else due + self.period
            while self.habit == "skip" and due < self.now:
                due += self.period
            if cycle == when and fault is None:
                due += self.random.randrange(10 * self.period, 30 * self.period)  # on purpose
        self.sleep(victim, due)
        self.resume(victim)
        self.now += 12 * self.period  # shutting down
        self.log(victim.cpu, "sched_process_exit", comm=victim.name, tid=victim.tid)
        self.block(victim, 16)

    def keep_off(self, fault):
        hog = self.thread(-95 if fault == "preempted" else self.victim.prio // 2, 0)
        self.culprit = hog
        self.start(hog)
        self.now += self.length if fault == "preempted" else 2 * MS
        if fault != "preempted":
            self.block(hog, 0 if fault == "throttled" else 1)
            self.now += self.length
        if fault == "preempted":
            self.block(hog, to=self.victim)
        elif fault == "throttled":
            self.run(hog)
            self.block(hog, to=self.victim)

    def wait(self, thread, call, to=None, state=1):
        self.enter(thread, call, **({"uaddr": 4096} if call == "futex" else {"fd": 3}))
        self.block(thread, state, to)

    def hand_over(self, giver, taker, call):
        self.wake(taker, giver.cpu)
        if giver.cpu == taker.cpu:
            self.block(giver, to=taker)
        else:
            self.block(giver)
            self.run(taker)
        self.leave(taker, call)

    def priority_inversion(self):
        holder, self.culprit = self.thread(-10, 1), self.thread(-30, 1)
        self.start(holder)
        self.wait(self.victim, "futex")
        self.start(self.culprit)
        self.now += self.length
        self.block(self.culprit, to=holder)
        self.now += MS
        self.hand_over(holder, self.victim, "futex")

    def inherit(self):
        self.start(holder := self.thread(-10, 1))
        self.wait(self.victim, "futex")
        self.culprit, holder.prio = holder, self.victim.prio
        middle = self.thread(-30, 1)
        self.interrupt(holder.cpu, "gpio", lambda: self.wake(middle, holder.cpu))
        self.now += self.length
        self.wake(self.victim, holder.cpu)
        self.block(holder, to=middle)
        self.block(middle)
        self.run(self.victim)
        self.leave(self.victim, "futex")

    def lock(self):
        """Another comes to the lock late, and still gets it first."""
        self.culprit, other = self.thread(-40, 1), self.thread(-95, 2)
        self.start(self.culprit)
        self.start(other)
        self.wait(self.victim, "futex")
        self.now += self.length * 3 // 4
        self.wait(other, "futex")
        self.now += self.length // 4
        self.hand_over(self.culprit, other, "futex")
        self.now += MS
        self.hand_over(other, self.victim, "futex")

    def server(self):
        self.start(server := self.thread(20, 1))
        self.culprit = server
        self.wait(self.victim, "recvfrom")
        self.now += self.length
        self.enter(server, "sendto", fd=3)
        self.log(server.cpu, "net_dev_queue", name="lo")
        self.log(server.cpu, "irq_softirq_entry", vec=3)
        self.log(server.cpu, "net_if_receive_skb", name="lo")
        self.wake(self.victim, server.cpu)
        self.log(server.cpu, "irq_softirq_exit", vec=3)
        self.leave(server, "sendto")
        self.block(server)
        self.run(self.victim)
        self.leave(self.victim, "recvfrom")

    def disk(self, worker=None):
        self.start(writer := self.thread(20, 1))
        self.culprit = writer
        for sector in range(20):
            self.request(writer, sector)
        self.block(writer)
        self.request(self.victim, 99)
        self.wait(self.victim, "fsync", state=2)
        for sector in range(20):
            self.now += self.length // 20
            self.complete(writer.cpu, sector)
            if worker and sector == 17:  # it has other work too
                self.log(worker.cpu, "irq_softirq_entry", vec=1)
                self.wake(worker, worker.cpu)
                self.log(worker.cpu, "irq_softirq_exit", vec=1)
                self.run(worker)
                self.block(worker, 128)
        self.complete(writer.cpu, 99, worker or self.victim)
        if worker:
            self.run(worker)
            self.wake(self.victim, worker.cpu)
            self.block(worker, 128)
        self.run(self.victim)
        self.leave(self.victim, "fsync")

    def fsync(self):
        self.start(worker := self.thread(20, 2, "kworker/u8:1"))
        self.block(worker, 128)
        self.disk(worker)

    def page_faults(self):
        step = self.random.randrange(10 * US, 80 * US)
        for page in range(self.length // step):
            self.now += step
            self.log(self.victim.cpu, "x86_exceptions_page_fault_user", address=page)

    def interrupts(self):
        def work():
            self.now += self.length // 10
        for _ in range(10):
            self.interrupt(self.victim.cpu, "can0", work)

    def own_work(self):
        self.now += self.length

    def write(self, folder, recording="all"):
        kept = [each for each in self.events if not each[1].startswith(RECORDINGS[recording])]
        return record(folder, kept, KERNEL)
