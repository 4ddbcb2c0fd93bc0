/*
 * type.c
 *	  The supported data types, and how each is turned into a key.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "compat/compat.h"
#include "key/type.h"

const ZmType zm_types[] = {
	{INT4OID, ZM_ENCODING_INT32, ZM_FAMILY_INTEGER},
	{INT8OID, ZM_ENCODING_INT64, ZM_FAMILY_INTEGER},
	{INT2OID, ZM_ENCODING_INT16, ZM_FAMILY_INTEGER},
	{TIMESTAMPTZOID, ZM_ENCODING_INT64, ZM_FAMILY_OWN},
	{TIMESTAMPOID, ZM_ENCODING_INT64, ZM_FAMILY_OWN},
	{DATEOID, ZM_ENCODING_INT32, ZM_FAMILY_OWN},
	{TEXTOID, ZM_ENCODING_TEXT, ZM_FAMILY_TEXT},
	{VARCHAROID, ZM_ENCODING_TEXT, ZM_FAMILY_TEXT},
	{NAMEOID, ZM_ENCODING_NAME, ZM_FAMILY_TEXT},
	{BPCHAROID, ZM_ENCODING_BPCHAR, ZM_FAMILY_OWN},
	{BYTEAOID, ZM_ENCODING_TEXT, ZM_FAMILY_OWN},
	{NUMERICOID, ZM_ENCODING_NUMERIC, ZM_FAMILY_OWN},
	{FLOAT8OID, ZM_ENCODING_FLOAT8, ZM_FAMILY_FLOAT},
	{FLOAT4OID, ZM_ENCODING_FLOAT4, ZM_FAMILY_FLOAT},
	{BOOLOID, ZM_ENCODING_UINT8, ZM_FAMILY_OWN},
	{CHAROID, ZM_ENCODING_UINT8, ZM_FAMILY_OWN},
	{UUIDOID, ZM_ENCODING_UUID, ZM_FAMILY_OWN},
	{TIMEOID, ZM_ENCODING_INT64, ZM_FAMILY_OWN},
	{INTERVALOID, ZM_ENCODING_INTERVAL, ZM_FAMILY_OWN},
	{OIDOID, ZM_ENCODING_UINT32, ZM_FAMILY_OWN},
	{PG_LSNOID, ZM_ENCODING_UINT64, ZM_FAMILY_OWN},
	{MONEYOID, ZM_ENCODING_INT64, ZM_FAMILY_OWN},
	{INETOID, ZM_ENCODING_INET, ZM_FAMILY_INET},
	{CIDROID, ZM_ENCODING_INET, ZM_FAMILY_INET},
	{ANYENUMOID, ZM_ENCODING_UINT32, ZM_FAMILY_OWN},
};

const int zm_ntypes = lengthof(zm_types);

/* Looks through domains.  Returns NULL for an unsupported type. */
const ZmType *
zm_type_lookup(Oid typid)
{
	for (int i = 0; i < zm_ntypes; i++)
	{
		if (zm_types[i].oid == typid)
			return &zm_types[i];
	}

	switch (get_typtype(typid))
	{
		case TYPTYPE_DOMAIN:
			return zm_type_lookup(getBaseType(typid));
		case TYPTYPE_ENUM:
			return zm_type_lookup(ANYENUMOID);
		default:
			return NULL;
	}
}

bool
zm_types_share_keys(const ZmType *a, const ZmType *b)
{
	return a != NULL && b != NULL &&
		   (a == b || (a->family == b->family && a->family != ZM_FAMILY_OWN));
}

/* Do values that are equal under this collation have equal keys? */
bool
zm_type_keys_match_equality(const ZmType *type, Oid collation)
{
	if (!zm_encoding_is_string(type->encoding) || type->oid == BYTEAOID)
		return true;
	return OidIsValid(collation) && get_collation_isdeterministic(collation);
}

/* Do keys sort as the type's default order under this collation does? */
bool
zm_type_keys_match_order(const ZmType *type, Oid collation)
{
	if (!zm_encoding_is_string(type->encoding))
		return type->oid != ANYENUMOID;
	return type->oid == BYTEAOID || zm_collation_is_bytewise(collation);
}
