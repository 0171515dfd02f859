export interface UserRequest {
  name: string;
  email?: string | null;
  /** Default true. */
  active?: boolean;
  /** Left out, they stay as they are. */
  permissions?: ("admin" | "analyst" | "auditor" | "compliance" | "operator")[];
}

export interface User {
  id: string;
  name: string;
  email: string | null;
  permissions: string[];
  active: boolean;
  /** Made by the tenant file, which is then the only way to change it. */
  managed: boolean;
}

export interface RoleRequest {
  user: string;
  unit: string;
  title: string;
  /** Default true. */
  canCapture?: boolean;
  /** Default true. */
  active?: boolean;
}

export interface Role extends Required<RoleRequest> {
  id: string;
  managed: boolean;
}
