// SPDX-License-Identifier: GPL-2.0
/* While this is loaded, whatever schedule_work() queues has to wait. */
#include <linux/completion.h>
#include <linux/module.h>
#include <linux/workqueue.h>

#ifndef HAVE_system_percpu_wq
#define system_percpu_wq system_wq
#endif

static DEFINE_PER_CPU(struct work_struct, hog_work);
static DECLARE_COMPLETION(hog_released);

static void hog_wait(struct work_struct *work)
{
	wait_for_completion_interruptible(&hog_released);
}

static int __init hog_init(void)
{
	int cpu;

	workqueue_set_max_active(system_percpu_wq, 1);
	for_each_online_cpu(cpu) {
		INIT_WORK(per_cpu_ptr(&hog_work, cpu), hog_wait);
		schedule_work_on(cpu, per_cpu_ptr(&hog_work, cpu));
	}
	return 0;
}
module_init(hog_init);

static void __exit hog_exit(void)
{
	int cpu;

	complete_all(&hog_released);
	workqueue_set_max_active(system_percpu_wq, WQ_DFL_ACTIVE);
	for_each_online_cpu(cpu)
		flush_work(per_cpu_ptr(&hog_work, cpu));
}
module_exit(hog_exit);

MODULE_DESCRIPTION("Holds up the system's work queue, for the mlx5-backport lab");
MODULE_LICENSE("GPL");
