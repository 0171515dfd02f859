/** Every key is the tenant's id, then the operation's token or the document's id. */
export const eventKey = (tenantId: string, id: string): string => `${tenantId}/${id}`;

export const idInKey = (key: string): string => key.slice(key.indexOf("/") + 1);
