#include "core/state/weft-syscall-names.h"

/* clang-format off */
static const char *const x86_64_names[] = {
  [0] = "read", "write", "open", "close", "stat", "fstat", "lstat", "poll", "lseek", "mmap",
  [10] = "mprotect", "munmap", "brk", "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "ioctl",
  [17] = "pread64", "pwrite64", "readv", "writev", "access", "pipe", "select", "sched_yield",
  [25] = "mremap", "msync", "mincore", "madvise", "shmget", "shmat", "shmctl", "dup", "dup2",
  [34] = "pause", "nanosleep", "getitimer", "alarm", "setitimer", "getpid", "sendfile", "socket",
  [42] = "connect", "accept", "sendto", "recvfrom", "sendmsg", "recvmsg", "shutdown", "bind",
  [50] = "listen", "getsockname", "getpeername", "socketpair", "setsockopt", "getsockopt", "clone",
  [57] = "fork", "vfork", "execve", "exit", "wait4", "kill", "uname", "semget", "semop", "semctl",
  [67] = "shmdt", "msgget", "msgsnd", "msgrcv", "msgctl", "fcntl", "flock", "fsync", "fdatasync",
  [76] = "truncate", "ftruncate", "getdents", "getcwd", "chdir", "fchdir", "rename", "mkdir",
  [84] = "rmdir", "creat", "link", "unlink", "symlink", "readlink", "chmod", "fchmod", "chown",
  [93] = "fchown", "lchown", "umask", "gettimeofday", "getrlimit", "getrusage", "sysinfo", "times",
  [101] = "ptrace", "getuid", "syslog", "getgid", "setuid", "setgid", "geteuid", "getegid",
  [109] = "setpgid", "getppid", "getpgrp", "setsid", "setreuid", "setregid", "getgroups",
  [116] = "setgroups", "setresuid", "getresuid", "setresgid", "getresgid", "getpgid", "setfsuid",
  [123] = "setfsgid", "getsid", "capget", "capset", "rt_sigpending", "rt_sigtimedwait",
  [129] = "rt_sigqueueinfo", "rt_sigsuspend", "sigaltstack", "utime", "mknod", "uselib",
  [135] = "personality", "ustat", "statfs", "fstatfs", "sysfs", "getpriority", "setpriority",
  [142] = "sched_setparam", "sched_getparam", "sched_setscheduler", "sched_getscheduler",
  [146] = "sched_get_priority_max", "sched_get_priority_min", "sched_rr_get_interval", "mlock",
  [150] = "munlock", "mlockall", "munlockall", "vhangup", "modify_ldt", "pivot_root", "_sysctl",
  [157] = "prctl", "arch_prctl", "adjtimex", "setrlimit", "chroot", "sync", "acct", "settimeofday",
  [165] = "mount", "umount2", "swapon", "swapoff", "reboot", "sethostname", "setdomainname", "iopl",
  [173] = "ioperm", "create_module", "init_module", "delete_module", "get_kernel_syms",
  [178] = "query_module", "quotactl", "nfsservctl", "getpmsg", "putpmsg", "afs_syscall", "tuxcall",
  [185] = "security", "gettid", "readahead", "setxattr", "lsetxattr", "fsetxattr", "getxattr",
  [192] = "lgetxattr", "fgetxattr", "listxattr", "llistxattr", "flistxattr", "removexattr",
  [198] = "lremovexattr", "fremovexattr", "tkill", "time", "futex", "sched_setaffinity",
  [204] = "sched_getaffinity", "set_thread_area", "io_setup", "io_destroy", "io_getevents",
  [209] = "io_submit", "io_cancel", "get_thread_area", "lookup_dcookie", "epoll_create",
  [214] = "epoll_ctl_old", "epoll_wait_old", "remap_file_pages", "getdents64", "set_tid_address",
  [219] = "restart_syscall", "semtimedop", "fadvise64", "timer_create", "timer_settime",
  [224] = "timer_gettime", "timer_getoverrun", "timer_delete", "clock_settime", "clock_gettime",
  [229] = "clock_getres", "clock_nanosleep", "exit_group", "epoll_wait", "epoll_ctl", "tgkill",
  [235] = "utimes", "vserver", "mbind", "set_mempolicy", "get_mempolicy", "mq_open", "mq_unlink",
  [242] = "mq_timedsend", "mq_timedreceive", "mq_notify", "mq_getsetattr", "kexec_load", "waitid",
  [248] = "add_key", "request_key", "keyctl", "ioprio_set", "ioprio_get", "inotify_init",
  [254] = "inotify_add_watch", "inotify_rm_watch", "migrate_pages", "openat", "mkdirat", "mknodat",
  [260] = "fchownat", "futimesat", "newfstatat", "unlinkat", "renameat", "linkat", "symlinkat",
  [267] = "readlinkat", "fchmodat", "faccessat", "pselect6", "ppoll", "unshare", "set_robust_list",
  [274] = "get_robust_list", "splice", "tee", "sync_file_range", "vmsplice", "move_pages",
  [280] = "utimensat", "epoll_pwait", "signalfd", "timerfd_create", "eventfd", "fallocate",
  [286] = "timerfd_settime", "timerfd_gettime", "accept4", "signalfd4", "eventfd2", "epoll_create1",
  [292] = "dup3", "pipe2", "inotify_init1", "preadv", "pwritev", "rt_tgsigqueueinfo",
  [298] = "perf_event_open", "recvmmsg", "fanotify_init", "fanotify_mark", "prlimit64",
  [303] = "name_to_handle_at", "open_by_handle_at", "clock_adjtime", "syncfs", "sendmmsg", "setns",
  [309] = "getcpu", "process_vm_readv", "process_vm_writev", "kcmp", "finit_module",
  [314] = "sched_setattr", "sched_getattr", "renameat2", "seccomp", "getrandom", "memfd_create",
  [320] = "kexec_file_load", "bpf", "execveat", "userfaultfd", "membarrier", "mlock2",
  [326] = "copy_file_range", "preadv2", "pwritev2", "pkey_mprotect", "pkey_alloc", "pkey_free",
  [332] = "statx", "io_pgetevents", "rseq", "uretprobe", "uprobe",
};

static const char *const arm64_names[] = {
  [0] = "io_setup", "io_destroy", "io_submit", "io_cancel", "io_getevents", "setxattr", "lsetxattr",
  [7] = "fsetxattr", "getxattr", "lgetxattr", "fgetxattr", "listxattr", "llistxattr", "flistxattr",
  [14] = "removexattr", "lremovexattr", "fremovexattr", "getcwd", "lookup_dcookie", "eventfd2",
  [20] = "epoll_create1", "epoll_ctl", "epoll_pwait", "dup", "dup3", "fcntl", "inotify_init1",
  [27] = "inotify_add_watch", "inotify_rm_watch", "ioctl", "ioprio_set", "ioprio_get", "flock",
  [33] = "mknodat", "mkdirat", "unlinkat", "symlinkat", "linkat", "renameat", "umount2", "mount",
  [41] = "pivot_root", "nfsservctl", "statfs", "fstatfs", "truncate", "ftruncate", "fallocate",
  [48] = "faccessat", "chdir", "fchdir", "chroot", "fchmod", "fchmodat", "fchownat", "fchown",
  [56] = "openat", "close", "vhangup", "pipe2", "quotactl", "getdents64", "lseek", "read", "write",
  [65] = "readv", "writev", "pread64", "pwrite64", "preadv", "pwritev", "sendfile", "pselect6",
  [73] = "ppoll", "signalfd4", "vmsplice", "splice", "tee", "readlinkat", "newfstatat", "fstat",
  [81] = "sync", "fsync", "fdatasync", "sync_file_range", "timerfd_create", "timerfd_settime",
  [87] = "timerfd_gettime", "utimensat", "acct", "capget", "capset", "personality", "exit",
  [94] = "exit_group", "waitid", "set_tid_address", "unshare", "futex", "set_robust_list",
  [100] = "get_robust_list", "nanosleep", "getitimer", "setitimer", "kexec_load", "init_module",
  [106] = "delete_module", "timer_create", "timer_gettime", "timer_getoverrun", "timer_settime",
  [111] = "timer_delete", "clock_settime", "clock_gettime", "clock_getres", "clock_nanosleep",
  [116] = "syslog", "ptrace", "sched_setparam", "sched_setscheduler", "sched_getscheduler",
  [121] = "sched_getparam", "sched_setaffinity", "sched_getaffinity", "sched_yield",
  [125] = "sched_get_priority_max", "sched_get_priority_min", "sched_rr_get_interval",
  [128] = "restart_syscall", "kill", "tkill", "tgkill", "sigaltstack", "rt_sigsuspend",
  [134] = "rt_sigaction", "rt_sigprocmask", "rt_sigpending", "rt_sigtimedwait", "rt_sigqueueinfo",
  [139] = "rt_sigreturn", "setpriority", "getpriority", "reboot", "setregid", "setgid", "setreuid",
  [146] = "setuid", "setresuid", "getresuid", "setresgid", "getresgid", "setfsuid", "setfsgid",
  [153] = "times", "setpgid", "getpgid", "getsid", "setsid", "getgroups", "setgroups", "uname",
  [161] = "sethostname", "setdomainname", "getrlimit", "setrlimit", "getrusage", "umask", "prctl",
  [168] = "getcpu", "gettimeofday", "settimeofday", "adjtimex", "getpid", "getppid", "getuid",
  [175] = "geteuid", "getgid", "getegid", "gettid", "sysinfo", "mq_open", "mq_unlink",
  [182] = "mq_timedsend", "mq_timedreceive", "mq_notify", "mq_getsetattr", "msgget", "msgctl",
  [188] = "msgrcv", "msgsnd", "semget", "semctl", "semtimedop", "semop", "shmget", "shmctl",
  [196] = "shmat", "shmdt", "socket", "socketpair", "bind", "listen", "accept", "connect",
  [204] = "getsockname", "getpeername", "sendto", "recvfrom", "setsockopt", "getsockopt",
  [210] = "shutdown", "sendmsg", "recvmsg", "readahead", "brk", "munmap", "mremap", "add_key",
  [218] = "request_key", "keyctl", "clone", "execve", "mmap", "fadvise64", "swapon", "swapoff",
  [226] = "mprotect", "msync", "mlock", "munlock", "mlockall", "munlockall", "mincore", "madvise",
  [234] = "remap_file_pages", "mbind", "get_mempolicy", "set_mempolicy", "migrate_pages",
  [239] = "move_pages", "rt_tgsigqueueinfo", "perf_event_open", "accept4", "recvmmsg",
  [260] = "wait4", "prlimit64", "fanotify_init", "fanotify_mark", "name_to_handle_at",
  [265] = "open_by_handle_at", "clock_adjtime", "syncfs", "setns", "sendmmsg", "process_vm_readv",
  [271] = "process_vm_writev", "kcmp", "finit_module", "sched_setattr", "sched_getattr",
  [276] = "renameat2", "seccomp", "getrandom", "memfd_create", "bpf", "execveat", "userfaultfd",
  [283] = "membarrier", "mlock2", "copy_file_range", "preadv2", "pwritev2", "pkey_mprotect",
  [289] = "pkey_alloc", "pkey_free", "statx", "io_pgetevents", "rseq", "kexec_file_load",
};

/* Since Linux 5.1, a new call has the same number on both. */
static const char *const common_names[] = {
  [424] = "pidfd_send_signal", "io_uring_setup", "io_uring_enter", "io_uring_register", "open_tree",
  [429] = "move_mount", "fsopen", "fsconfig", "fsmount", "fspick", "pidfd_open", "clone3",
  [436] = "close_range", "openat2", "pidfd_getfd", "faccessat2", "process_madvise", "epoll_pwait2",
  [442] = "mount_setattr", "quotactl_fd", "landlock_create_ruleset", "landlock_add_rule",
  [446] = "landlock_restrict_self", "memfd_secret", "process_mrelease", "futex_waitv",
  [450] = "set_mempolicy_home_node", "cachestat", "fchmodat2", "map_shadow_stack", "futex_wake",
  [455] = "futex_wait", "futex_requeue", "statmount", "listmount", "lsm_get_self_attr",
  [460] = "lsm_set_self_attr", "lsm_list_modules", "mseal", "setxattrat", "getxattrat",
  [465] = "listxattrat", "removexattrat", "open_tree_attr", "file_getattr", "file_setattr",
  [470] = "listns",
};
/* clang-format on */

#define FIND(names, number) ((guint64) (number) < G_N_ELEMENTS (names) ? (names)[number] : NULL)

const char *
weft_syscall_name (const char *machine, gint64 number)
{
  const char *name;

  if (g_strcmp0 (machine, "x86_64") == 0)
    name = FIND (x86_64_names, number);
  else if (g_strcmp0 (machine, "aarch64") == 0)
    name = FIND (arm64_names, number);
  else
    return NULL;
  return name != NULL ? name : FIND (common_names, number);
}
