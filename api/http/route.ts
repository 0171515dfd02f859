import type { z } from "zod";
import type { Tx } from "../../adapters/database.js";
import type { FieldError } from "../../domain/field-error.js";
import type { Permission } from "../../domain/tenant.js";
import type { Caller } from "../../records/directory/keys.js";

export interface Reply {
  status: 200 | 201 | 202 | 204 | 302 | 404;
  body?: unknown;
  headers?: Record<string, string>;
}

/** An answer with no schema has no JSON body. */
type Responses = Record<number, { description: string; schema?: z.ZodType }>;

type ReplyTo<Declared extends Responses> = {
  [Status in keyof Declared & number]: Reply & { status: Status } & (Declared[Status] extends { schema: z.ZodType }
      ? { body: z.output<Declared[Status]["schema"]> }
      : unknown);
}[keyof Declared & number];

type ParameterNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParameterNames<Rest> : never;

export interface PublicRequest<Parameter extends string = string, Query = unknown> {
  params: Record<Parameter, string>;
  query: Query;
}

export interface Request<
  Parameter extends string = string,
  Query = unknown,
  Body = unknown,
  Answer = Reply,
> extends PublicRequest<Parameter, Query> {
  caller: Caller;
  body: Body;
  /** Aborts when the client goes away or the server begins to stop. */
  readonly signal: AbortSignal;
  /** The request's one write. Its answer is stored with it under the `Idempotency-Key`, so both happen or neither. */
  commit: (work: (tx: Tx) => Promise<Answer>) => Promise<Answer>;
  /** Records that the caller did the route's `action` to a resource. */
  audit: (tx: Tx, resource: string, details?: object) => Promise<void>;
}

interface Description<Path, Query, Declared> {
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** Parameters go in braces. */
  path: Path;
  operationId: string;
  tag: string;
  summary: string;
  description?: string;
  query?: z.ZodType<Query>;
  responses: Declared;
  /** The problems particular to this route, by status. */
  problems?: Record<number, string>;
}

interface Private<Services, Path, Query, Body, Declared extends Responses, Answer> extends Description<
  Path,
  Query,
  Declared
> {
  public?: false;
  /** The caller must have it. */
  permission?: Permission;
  /** Its name in the audit trail, where it is entered when it is forbidden too. Default: its `operationId`. */
  action?: string;
  body?: z.ZodType<Body>;
  /** Given the well-formed fields of a malformed body, what else is wrong, so that one answer lists everything. */
  review?(fields: Partial<Body>, caller: Caller, services: Services): Promise<FieldError[]>;
  handle(request: Request<ParameterNames<Path>, Query, Body, Answer>, services: Services): Promise<Answer>;
}

interface Public<Services, Path, Query, Declared extends Responses, Answer> extends Description<Path, Query, Declared> {
  public: true;
  body?: undefined;
  handle(request: PublicRequest<ParameterNames<Path>, Query>, services: Services): Promise<Answer>;
}

export type PrivateRoute<Services> = Private<Services, string, unknown, unknown, Responses, Reply>;
export type Route<Services> = PrivateRoute<Services> | Public<Services, string, unknown, Responses, Reply>;

/** A use case. Its schemas are its validation, its types and its OpenAPI entry. */
export function route<
  Services,
  const Path extends string,
  Declared extends Responses,
  Query = object,
  Body = undefined,
>(definition: Private<Services, Path, Query, Body, Declared, NoInfer<ReplyTo<Declared>>>): Route<Services> {
  return definition as PrivateRoute<Services>;
}

/** A use case that needs no credential. */
export function publicRoute<Services, const Path extends string, Declared extends Responses, Query = object>(
  definition: Omit<Public<Services, Path, Query, Declared, NoInfer<ReplyTo<Declared>>>, "public">,
): Route<Services> {
  return { ...definition, public: true };
}
