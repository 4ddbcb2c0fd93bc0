/*
 * stream.c
 *	  Reading a sequence of blocks, with read-ahead.
 *
 * From PostgreSQL 17 on this is core's read stream.  Before that it is a queue
 * of block numbers and advice to the kernel.  Both look ahead only once they
 * have met a block that is not cached.
 */
#include "postgres.h"

#include "compat/compat.h"
#include "compat/stream.h"

#if PG_VERSION_NUM >= 170000

#include "storage/read_stream.h"

struct ZmStream
{
	ReadStream *stream;
	ZmNextBlock next_block;
	void *arg;
};

static BlockNumber
call_next_block(ReadStream *core, void *arg, void *per_buffer_data)
{
	ZmStream *stream = arg;

	return stream->next_block(stream->arg);
}

ZmStream *
zm_stream_begin(Relation rel, BufferAccessStrategy strategy,
				ZmNextBlock next_block, void *arg)
{
	ZmStream *stream = palloc(sizeof(ZmStream));

	stream->next_block = next_block;
	stream->arg = arg;

	/* No batching: the callback locks map pages. */
	stream->stream = read_stream_begin_relation(READ_STREAM_DEFAULT,
												strategy,
												rel,
												MAIN_FORKNUM,
												call_next_block,
												stream,
												0);
	return stream;
}

/* The next block, pinned, or InvalidBuffer at the end. */
Buffer
zm_stream_next(ZmStream *stream)
{
	return read_stream_next_buffer(stream->stream, NULL);
}

void
zm_stream_end(ZmStream *stream)
{
	read_stream_end(stream->stream);
	pfree(stream);
}

#else

#include <fcntl.h>
#include <unistd.h>

#include "executor/instrument.h"
#include "storage/fd.h"
#include "utils/rel.h"

#define QUEUE_SIZE 128

/* A run of blocks longer than this is left to the kernel's own read-ahead. */
#define ADVISED_RUN 64
#define ADVICE_BLOCKS 16

struct ZmStream
{
	Relation rel;
	BufferAccessStrategy strategy;
	ZmNextBlock next_block;
	void *arg;
	bool exhausted;
	uint32 distance; /* blocks to keep queued */
	uint32 run;		 /* consecutive blocks that end at "last" */
	BlockNumber last;
	uint32 head;
	uint32 tail;
	BlockNumber queue[QUEUE_SIZE];
};

ZmStream *
zm_stream_begin(Relation rel, BufferAccessStrategy strategy,
				ZmNextBlock next_block, void *arg)
{
	ZmStream *stream = palloc0(sizeof(ZmStream));

	stream->rel = rel;
	stream->strategy = strategy;
	stream->next_block = next_block;
	stream->arg = arg;
	stream->distance = 1;
	return stream;
}

/*
 * PrefetchBuffer() takes one block, and makes a request to the disk of each.
 * That is slower than no advice at all.
 */
static void
advise(Relation rel, BlockNumber block)
{
#ifdef USE_PREFETCH
	char *first = relpathbackend(zm_relation_locator(rel),
								 rel->rd_backend,
								 MAIN_FORKNUM);
	char *path = psprintf(block < RELSEG_SIZE ? "%s" : "%s.%u",
						  first,
						  block / RELSEG_SIZE);
	int fd = BasicOpenFile(path, O_RDONLY | PG_BINARY);

	if (fd >= 0)
	{
		(void) posix_fadvise(fd,
							 (off_t) (block % RELSEG_SIZE) * BLCKSZ,
							 (off_t) ADVICE_BLOCKS * BLCKSZ,
							 POSIX_FADV_WILLNEED);
		close(fd);
	}
	pfree(path);
	pfree(first);
#endif
}

static void
fill_queue(ZmStream *stream)
{
	while (!stream->exhausted && stream->tail - stream->head < stream->distance)
	{
		BlockNumber block = stream->next_block(stream->arg);

		if (block == InvalidBlockNumber)
		{
			stream->exhausted = true;
			break;
		}
		stream->run = block == stream->last + 1 ? stream->run + 1 : 1;
		stream->last = block;
		stream->queue[stream->tail++ % QUEUE_SIZE] = block;

		if (stream->distance > 1 && stream->run <= ADVISED_RUN &&
			stream->run % ADVICE_BLOCKS == 1 && effective_io_concurrency > 0)
			advise(stream->rel, block);
	}
}

/* The next block, pinned, or InvalidBuffer at the end. */
Buffer
zm_stream_next(ZmStream *stream)
{
	int64 misses;
	Buffer buffer;

	fill_queue(stream);
	if (stream->head == stream->tail)
		return InvalidBuffer;

	misses = pgBufferUsage.shared_blks_read;
	buffer = ReadBufferExtended(stream->rel,
								MAIN_FORKNUM,
								stream->queue[stream->head++ % QUEUE_SIZE],
								RBM_NORMAL,
								stream->strategy);
	if (pgBufferUsage.shared_blks_read != misses)
		stream->distance = Min(stream->distance * 2, QUEUE_SIZE);
	else if (stream->distance > 1)
		stream->distance--;
	return buffer;
}

void
zm_stream_end(ZmStream *stream)
{
	pfree(stream);
}

#endif
