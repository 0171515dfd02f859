import { z } from "zod";
import type { Rows } from "../../adapters/database.js";
import { directoryFields, PERMISSIONS } from "../../domain/tenant.js";
import { notFound } from "../http/problem.js";
import { route } from "../http/route.js";
import type { Services } from "../services.js";
import { DIRECTORY, knownId, MANAGED, managed, newId, toChange } from "./entry.js";

const { userId, name, email } = directoryFields;
const path = "/v1/directory/users/{id}";

export const User = z
  .object({
    id: z.string(),
    name: z.string(),
    email: z.string().nullable(),
    permissions: z.array(z.string()),
    active: z.boolean(),
    managed,
  })
  .meta({ id: "User" });

export const UserRequest = z.strictObject({
  name,
  email: email.nullish(),
  active: z.boolean().default(true),
  permissions: z
    .array(z.enum(PERMISSIONS))
    .max(PERMISSIONS.length)
    .optional()
    .describe("Left out, they stay as they are."),
});

const userView = ({ id, name, email, permissions, active, managed }: Rows.User): z.infer<typeof User> => ({
  id,
  name,
  email,
  permissions,
  active,
  managed,
});

export const getUser = route({
  ...DIRECTORY,
  method: "GET",
  path,
  operationId: "getUser",
  summary: "Get a user",
  action: "user.read",
  responses: { 200: { description: "The user.", schema: User } },
  problems: { 404: "`not_found`" },

  async handle({ caller, params }, { database }: Services) {
    const id = knownId(userId, params.id, "user");
    const user = await database.withTenant(caller.tenantId, (tx) => tx.user.findFirst({ where: { id } }));
    if (!user) throw notFound("user");
    return { status: 200, body: userView(user) };
  },
});

export const putUser = route({
  ...DIRECTORY,
  method: "PUT",
  path,
  operationId: "putUser",
  summary: "Create or replace a user",
  action: "user.put",
  body: UserRequest,
  responses: { 200: { description: "Replaced.", schema: User }, 201: { description: "Created.", schema: User } },
  problems: MANAGED,

  handle: ({ caller: { tenantId }, params, body, commit, audit }) =>
    commit(async (tx) => {
      const id = newId(userId, params.id);
      const before = await toChange(tx, tenantId, () => tx.user.findFirst({ where: { id } }));
      const permissions = body.permissions ?? before?.permissions ?? [];
      const user = { ...body, tenantId, id, email: body.email ?? null, permissions, managed: false };
      await (before ? tx.user.updateMany({ where: { id }, data: user }) : tx.user.createMany({ data: user }));
      await audit(tx, id, { permissions, active: user.active });
      return before ? { status: 200, body: userView(user) } : { status: 201, body: userView(user) };
    }),
});

export const deactivateUser = route({
  ...DIRECTORY,
  method: "DELETE",
  path,
  operationId: "deactivateUser",
  summary: "Deactivate a user",
  description: "Their keys and roles stop counting at once. The user stays, because documents name them.",
  action: "user.deactivate",
  responses: { 200: { description: "The user, now inactive.", schema: User } },
  problems: { 404: "`not_found`", ...MANAGED },

  handle: ({ caller, params, commit, audit }) =>
    commit(async (tx) => {
      const id = knownId(userId, params.id, "user");
      const user = await toChange(tx, caller.tenantId, () => tx.user.findFirst({ where: { id } }));
      if (!user) throw notFound("user");
      await tx.user.updateMany({ where: { id }, data: { active: false } });
      await audit(tx, id);
      return { status: 200, body: userView({ ...user, active: false }) };
    }),
});
