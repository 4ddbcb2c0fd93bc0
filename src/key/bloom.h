/*
 * bloom.h
 *	  A blocked bloom filter over 64-bit hashes.
 *
 * All four bits of a hash fall in one word, so a probe is one load.  Core's
 * lib/bloomfilter.h starts at a megabyte and takes a cache miss per bit.
 */
#ifndef ZM_BLOOM_H
#define ZM_BLOOM_H

/* Sixteen bits per key let about 0.5% of other hashes through. */
static inline uint32
zm_bloom_words(uint64 nkeys)
{
	return (uint32) Max(nkeys / 4, 64);
}

static inline uint32
zm_bloom_word(uint64 hash, uint32 nwords)
{
	return (uint32) (((hash >> 32) * nwords) >> 32);
}

static inline uint64
zm_bloom_bits(uint64 hash)
{
	return UINT64CONST(1) << (hash >> 8 & 63) |
		   UINT64CONST(1) << (hash >> 14 & 63) |
		   UINT64CONST(1) << (hash >> 20 & 63) |
		   UINT64CONST(1) << (hash >> 26 & 63);
}

static inline void
zm_bloom_add(uint64 *words, uint32 nwords, uint64 hash)
{
	words[zm_bloom_word(hash, nwords)] |= zm_bloom_bits(hash);
}

static inline bool
zm_bloom_may_contain(const uint64 *words, uint32 nwords, uint64 hash)
{
	return (zm_bloom_bits(hash) & ~words[zm_bloom_word(hash, nwords)]) == 0;
}

#endif
