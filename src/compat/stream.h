/*
 * stream.h
 *	  Reading a sequence of blocks, with read-ahead.
 */
#ifndef ZM_STREAM_H
#define ZM_STREAM_H

#include "storage/bufmgr.h"

typedef struct ZmStream ZmStream;

/* Names the next block to read, or InvalidBlockNumber at the end. */
typedef BlockNumber (*ZmNextBlock)(void *arg);

extern ZmStream *zm_stream_begin(Relation rel, BufferAccessStrategy strategy,
								 ZmNextBlock next_block, void *arg);
extern Buffer zm_stream_next(ZmStream *stream);
extern void zm_stream_end(ZmStream *stream);

#endif
