/*
 * supply.c
 *	  Pinning a scan's pages, in the way that suits whether they are cached.
 *
 * The first page that has to be read starts a read-ahead stream, and a long
 * run of cached pages ends it.
 *
 * With pages cached, the cache misses of looking each one up in the buffer
 * table would be 40% of a filtering scan.  But blocks that were read in order
 * tend to lie in consecutive buffers, so the next buffer is tried first.  That
 * does not count as a use of the buffer, which is right for a long scan only.
 */
#include "postgres.h"

#include "executor/instrument.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/rel.h"

#include "compat/compat.h"
#include "scan/supply.h"

#define PAGES_BEFORE_GUESSING 64
#define PAGES_BEFORE_DRAINING 512

/* After this many wrong guesses in a row, guess only now and then. */
#define MAX_WRONG_GUESSES 4
#define RETRY_INTERVAL 32

/* How many consecutive buffers are unmapped at a time */
#define MIN_STREAK 32
#define MAX_STREAK 256

static inline int64
blocks_read(void)
{
	return pgBufferUsage.shared_blks_read + pgBufferUsage.local_blks_read;
}

static BlockNumber
next_block_for_stream(void *arg)
{
	ZmSupply *supply = arg;

	supply->draining |= supply->cached >= PAGES_BEFORE_DRAINING;
	return supply->draining ? InvalidBlockNumber :
							  supply->next_block(supply->arg);
}

static bool
guess_buffer(ZmSupply *supply, BlockNumber block)
{
	if (supply->cached < PAGES_BEFORE_GUESSING || supply->last <= 0 ||
		supply->last >= NBuffers ||
		(supply->wrong_guesses >= MAX_WRONG_GUESSES &&
		 supply->cached % RETRY_INTERVAL != 0))
		return false;

	if (!ReadRecentBuffer(zm_relation_locator(supply->rel),
						  MAIN_FORKNUM,
						  block,
						  supply->last + 1))
	{
		supply->wrong_guesses++;
		return false;
	}
	supply->wrong_guesses = 0;
	pgstat_count_buffer_read(supply->rel);
	pgstat_count_buffer_hit(supply->rel);
	return true;
}

static Buffer
pin_next(ZmSupply *supply)
{
	BlockNumber block;

	if (supply->stream != NULL)
	{
		Buffer buffer = zm_stream_next(supply->stream);

		if (BufferIsValid(buffer) || !supply->draining)
			return buffer;
		zm_supply_end(supply);
	}

	block = supply->next_block(supply->arg);
	if (block == InvalidBlockNumber)
		return InvalidBuffer;
	if (guess_buffer(supply, block))
		return supply->last + 1;
	return ReadBufferExtended(supply->rel,
							  MAIN_FORKNUM,
							  block,
							  RBM_NORMAL,
							  supply->strategy);
}

/*
 * The leader waits for its workers to exit, and their exit takes as long to
 * unmap a buffer as the scan took to read it.  So they unmap as they go, while
 * the leader has work too.  A ring's buffers come round again, and stay.
 */
static void
unmap_behind(ZmSupply *supply, Buffer previous)
{
	bool goes_on = supply->cached > PAGES_BEFORE_GUESSING &&
				   supply->last == previous + 1;

	if (!goes_on || supply->streak == MAX_STREAK)
	{
		if (supply->streak >= MIN_STREAK)
			zm_unmap_buffers(previous - supply->streak, supply->streak);
		supply->streak = 0;
	}
	supply->streak += goes_on;
}

/* The next page, pinned, or InvalidBuffer at the end */
Buffer
zm_supply_next(ZmSupply *supply)
{
	int64 before = blocks_read();
	Buffer previous = supply->last;

	supply->last = pin_next(supply);
	supply->cached = blocks_read() == before ? supply->cached + 1 : 0;
	if (supply->cached == 0 && supply->stream == NULL)
		supply->stream = zm_stream_begin(supply->rel,
										 supply->strategy,
										 next_block_for_stream,
										 supply);
	if (supply->short_lived)
		unmap_behind(supply, previous);
	return supply->last;
}

void
zm_supply_end(ZmSupply *supply)
{
	if (supply->stream != NULL)
		zm_stream_end(supply->stream);
	supply->stream = NULL;
	supply->draining = false;
}
