// A qemu plugin that counts the guest's instructions. Each time an aarch64 guest calls getppid, it
// prints the count since the last time. It is exact while only one of the guest's threads runs.
#include <inttypes.h>
#include <stdio.h>

// Debian ships no qemu-plugin.h. These are the parts of version 1 of its interface that are used here.
struct qemu_plugin_tb;
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb* block);
void qemu_plugin_register_vcpu_tb_exec_inline(struct qemu_plugin_tb* block, int operation, void* counter,
                                              uint64_t amount);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*)(uint64_t, struct qemu_plugin_tb*));
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t plugin,
                                              void (*)(uint64_t, unsigned, int64_t, int64_t));
int qemu_plugin_version = 1;

enum { kAdd = 0, kGetppid = 173 };
static uint64_t count;

static void on_translation(uint64_t plugin, struct qemu_plugin_tb* block) {
  qemu_plugin_register_vcpu_tb_exec_inline(block, kAdd, &count, qemu_plugin_tb_n_insns(block));
}

static void on_system_call(uint64_t plugin, unsigned processor, int64_t number, int64_t result) {
  if (number != kGetppid) return;
  printf("%" PRIu64 "\n", count);
  fflush(stdout);
  count = 0;
}

int qemu_plugin_install(uint64_t plugin, const void* info, int argc, char** argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
  qemu_plugin_register_vcpu_syscall_ret_cb(plugin, on_system_call);
  return 0;
}
