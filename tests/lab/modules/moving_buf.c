// SPDX-License-Identifier: GPL-2.0
/*
 * A dma-buf of one page whose exporter moves it, as a GPU's does. In moving_buf in debugfs,
 * the ioctl _IO('m', 0) returns its descriptor. _IO('m', 1) takes its lock and returns. Three
 * seconds later the importers are told of a move, and the lock is dropped.
 */
#define pr_fmt(fmt) "moving_buf: " fmt

#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/dma-buf.h>
#include <linux/dma-resv.h>
#include <linux/module.h>

#ifndef HAVE_dma_buf_invalidate_mappings
#define dma_buf_invalidate_mappings dma_buf_move_notify
#endif

static DECLARE_COMPLETION(buf_locked);
static struct dentry *buf_file;
static struct page *buf_page;
static struct dma_buf *buf;
static struct sg_table buf_table;
static struct scatterlist buf_entry;
static int buf_mappings;

static struct sg_table *buf_map(struct dma_buf_attachment *attach, enum dma_data_direction direction)
{
	sg_init_table(&buf_entry, 1);
	sg_set_page(&buf_entry, buf_page, PAGE_SIZE, 0);
	buf_table = (struct sg_table){ .sgl = &buf_entry, .orig_nents = 1 };
	if (dma_map_sgtable(attach->dev, &buf_table, direction, 0))
		return ERR_PTR(-ENOMEM);
	buf_mappings++;
	return &buf_table;
}

static void buf_unmap(struct dma_buf_attachment *attach, struct sg_table *table,
		      enum dma_data_direction direction)
{
	dma_unmap_sgtable(attach->dev, table, direction, 0);
	buf_mappings--;
}

static int buf_pin(struct dma_buf_attachment *attach)
{
	return 0;
}

static void buf_unpin(struct dma_buf_attachment *attach)
{
}

static void buf_release(struct dma_buf *released)
{
	__free_page(buf_page);
}

static const struct dma_buf_ops buf_operations = {
	.pin = buf_pin,
	.unpin = buf_unpin,
	.map_dma_buf = buf_map,
	.unmap_dma_buf = buf_unmap,
	.release = buf_release,
};

static void buf_move(struct work_struct *work)
{
	int before;

	dma_resv_lock(buf->resv, NULL);
	complete(&buf_locked);
	ssleep(3);
	before = buf_mappings;
	dma_buf_invalidate_mappings(buf);
	pr_info("moved: mappings went from %d to %d\n", before, buf_mappings);
	dma_resv_unlock(buf->resv);
}
static DECLARE_WORK(buf_work, buf_move);

static long buf_ioctl(struct file *file, unsigned int command, unsigned long unused)
{
	DEFINE_DMA_BUF_EXPORT_INFO(info);

	if (command == _IO('m', 1) && buf) {
		schedule_work(&buf_work);
		wait_for_completion(&buf_locked);
		return 0;
	}
	if (command != _IO('m', 0) || buf)
		return -EINVAL;

	buf_page = alloc_page(GFP_KERNEL | __GFP_ZERO);
	if (!buf_page)
		return -ENOMEM;
	info.ops = &buf_operations;
	info.size = PAGE_SIZE;
	info.flags = O_RDWR;
	info.priv = buf_page;
	buf = dma_buf_export(&info);
	if (IS_ERR(buf)) {
		__free_page(buf_page);
		return PTR_ERR(xchg(&buf, NULL));
	}
	return dma_buf_fd(buf, O_CLOEXEC);
}

/* The caller closes this before the buffer's descriptor. */
static int buf_close(struct inode *inode, struct file *file)
{
	flush_work(&buf_work);
	buf = NULL;
	return 0;
}

static const struct file_operations buf_file_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = buf_ioctl,
	.release = buf_close,
};

static int __init buf_init(void)
{
	buf_file = debugfs_create_file("moving_buf", 0600, NULL, NULL, &buf_file_operations);
	return PTR_ERR_OR_ZERO(buf_file);
}
module_init(buf_init);

static void __exit buf_exit(void)
{
	debugfs_remove(buf_file);
}
module_exit(buf_exit);

/* MODULE_IMPORT_NS() wants quotes on some kernels and none on others. */
MODULE_INFO(import_ns, "DMA_BUF");
MODULE_DESCRIPTION("A dma-buf that moves, for the mlx5-backport lab");
MODULE_LICENSE("GPL");
