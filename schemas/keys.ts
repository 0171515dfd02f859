/** Every key is the tenant's id, then the id of what the event is about. */
export const eventKey = (tenantId: string, id: string): string => `${tenantId}/${id}`;

export const idInKey = (key: string): string => key.slice(key.indexOf("/") + 1);
