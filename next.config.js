/** @type {import('next').NextConfig} */
const config = {
  basePath: process.env.NEXT_PUBLIC_BASE_PATH ?? '',
  agentRules: false,
  poweredByHeader: false,
  images: { unoptimized: true },
  // `npm run check` runs tsc; a second run would only slow the first start.
  typescript: { ignoreBuildErrors: true },
};

export default config;
