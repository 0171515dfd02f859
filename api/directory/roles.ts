import { z } from "zod";
import type { Rows, Tx } from "../../adapters/database.js";
import { type FieldError, fieldError } from "../../domain/field-error.js";
import { directoryFields } from "../../domain/tenant.js";
import { notFound, validationFailed } from "../http/problem.js";
import { route } from "../http/route.js";
import type { Services } from "../services.js";
import { DIRECTORY, knownId, MANAGED, managed, newId, toChange } from "./entry.js";

const { id: Id, name } = directoryFields;
const path = "/v1/directory/roles/{id}";

export const Role = z
  .object({
    id: z.string(),
    user: z.string(),
    unit: z.string(),
    title: z.string(),
    canCapture: z.boolean(),
    active: z.boolean(),
    managed,
  })
  .meta({ id: "Role" });

export const RoleRequest = z.strictObject({
  user: Id,
  unit: Id,
  title: name,
  canCapture: z.boolean().default(true),
  active: z.boolean().default(true),
});

const roleView = ({ id, userId, unitId, title, canCapture, active, managed }: Rows.Role): z.infer<typeof Role> => ({
  id,
  user: userId,
  unit: unitId,
  title,
  canCapture,
  active,
  managed,
});

async function unknownReferences(tx: Tx, { user, unit }: { user?: string; unit?: string }): Promise<FieldError[]> {
  const errors: FieldError[] = [];
  if (user && !(await tx.user.count({ where: { id: user } }))) {
    errors.push(fieldError("user", "user_not_found", "There is no such user."));
  }
  if (unit && !(await tx.unit.count({ where: { id: unit } }))) {
    errors.push(fieldError("unit", "unit_not_found", "There is no such unit."));
  }
  return errors;
}

export const getRole = route({
  ...DIRECTORY,
  method: "GET",
  path,
  operationId: "getRole",
  summary: "Get a role",
  action: "role.read",
  responses: { 200: { description: "The role.", schema: Role } },
  problems: { 404: "`not_found`" },

  async handle({ caller, params }, { database }: Services) {
    const id = knownId(Id, params.id, "role");
    const role = await database.withTenant(caller.tenantId, (tx) => tx.role.findFirst({ where: { id } }));
    if (!role) throw notFound("role");
    return { status: 200, body: roleView(role) };
  },
});

export const putRole = route({
  ...DIRECTORY,
  method: "PUT",
  path,
  operationId: "putRole",
  summary: "Create or replace a role",
  action: "role.put",
  body: RoleRequest,
  responses: { 200: { description: "Replaced.", schema: Role }, 201: { description: "Created.", schema: Role } },
  problems: MANAGED,

  review: (fields, caller, { database }: Services) =>
    database.withTenant(caller.tenantId, (tx) => unknownReferences(tx, fields)),

  handle: ({ caller: { tenantId }, params, body, commit, audit }) =>
    commit(async (tx) => {
      const id = newId(Id, params.id);
      const before = await toChange(tx, tenantId, () => tx.role.findFirst({ where: { id } }));
      const errors = await unknownReferences(tx, body);
      if (errors.length > 0) throw validationFailed(errors);
      const { user: userId, unit: unitId, ...rest } = body;
      const role = { ...rest, tenantId, id, userId, unitId, managed: false };
      await (before ? tx.role.updateMany({ where: { id }, data: role }) : tx.role.createMany({ data: role }));
      await audit(tx, id, { user: userId, unit: unitId, active: role.active });
      return before ? { status: 200, body: roleView(role) } : { status: 201, body: roleView(role) };
    }),
});

export const deactivateRole = route({
  ...DIRECTORY,
  method: "DELETE",
  path,
  operationId: "deactivateRole",
  summary: "Deactivate a role",
  description: "The access that it gave ends at once. The role stays, because documents name it.",
  action: "role.deactivate",
  responses: { 200: { description: "The role, now inactive.", schema: Role } },
  problems: { 404: "`not_found`", ...MANAGED },

  handle: ({ caller, params, commit, audit }) =>
    commit(async (tx) => {
      const id = knownId(Id, params.id, "role");
      const role = await toChange(tx, caller.tenantId, () => tx.role.findFirst({ where: { id } }));
      if (!role) throw notFound("role");
      await tx.role.updateMany({ where: { id }, data: { active: false } });
      await audit(tx, id);
      return { status: 200, body: roleView({ ...role, active: false }) };
    }),
});
