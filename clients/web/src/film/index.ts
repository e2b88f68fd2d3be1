// The half of `gestus film` that runs in the browser; server/film/encode.c calls it.
import { Color, Mesh, Scene, WebGLRenderer, type PerspectiveCamera } from "three";
import { createStage } from "../avatar/index.js";
import type { Character, Frame, Prop, PropRemoved, Removed } from "../../../js/src/messages.js";
import { placeProp, type Holder } from "../../../js/src/props.js";
import { avatarOf } from "../models/index.js";
import { Figure } from "../view/figure.js";
import { PropGroup } from "../view/prop-group.js";
import { Framing, type CameraChoice } from "./framing.js";

const MOST_CHARACTERS = 16;

interface Look {
  width: number;
  height: number;
  camera: CameraChoice;
  /** A flat colour, in place of the backdrop and the floor. */
  background?: string;
  /** Whom the camera frames, if not everyone. */
  character?: string;
}

type Messages = (Character | Removed | Frame | Prop | PropRemoved)[];

export class FilmRenderer {
  private readonly renderer = new WebGLRenderer({ antialias: true });
  private readonly scene = new Scene();
  private readonly framing: Framing;
  private readonly surveyed = new Map<string, Character>();
  private readonly group = new Map<string, { figure: Figure; rig: string; joints: Holder["joints"]; frame?: Frame }>();
  private readonly props = new Map<string, Prop>();
  private readonly propGroup = new PropGroup((model) => new Blob(this.files.get(model)).arrayBuffer());
  private problem?: string;
  private readonly files = new Map<string, Uint8Array<ArrayBuffer>[]>();
  private camera?: PerspectiveCamera;

  constructor(private readonly look: Look) {
    this.framing = new Framing(look.camera);
    this.renderer.setSize(look.width, look.height);
    createStage(this.renderer, this.scene, { hasStudio: !look.background });
    if (look.background) this.scene.background = new Color(look.background);
    // In a close shot, all that would show of the floor is a stray piece of shadow.
    if ("shot" in look.camera && look.camera.shot !== "full") {
      this.scene.remove(...this.scene.children.filter((child) => child instanceof Mesh));
    }
    this.scene.add(this.propGroup.object);
    this.propGroup.onProblem = (text) => (this.problem ??= text);
  }

  /** A file comes in pieces, before any message that names it. */
  addToFile(id: string, base64: string): void {
    const piece = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    this.files.set(id, [...(this.files.get(id) ?? []), piece]);
  }

  /** Takes a sample of the film. All of them come before the first `draw`. */
  survey(messages: Messages): void {
    for (const message of messages) {
      if (message.type === "character") this.surveyed.set(message.character, message);
      if (message.type !== "frame" || (this.look.character ?? message.character) !== message.character) continue;
      const character = this.surveyed.get(message.character);
      if (character) this.framing.include(character, message);
    }
    if (this.surveyed.size > MOST_CHARACTERS) {
      throw new Error(`it has more characters than the limit of ${MOST_CHARACTERS}`);
    }
  }

  /** Returns the picture as a PNG in base64. Whoever has no frame among the messages holds still. */
  async draw(messages: Messages): Promise<string> {
    const { character, width, height } = this.look;
    if (character !== undefined && !this.surveyed.has(character)) {
      throw new Error(`the scene has no character "${character}"`);
    }
    for (const message of messages) {
      if (message.type === "character") await this.enter(message);
      else if (message.type === "removed") this.leave(message.character);
      else if (message.type === "frame") this.pose(message);
      else if (message.removed) this.props.delete(message.name);
      else
        this.props.set(message.name, this.files.has(message.model ?? "") ? message : { ...message, model: undefined });
    }
    await this.showProps();
    this.renderer.render(this.scene, (this.camera ??= this.framing.camera(width / height)));
    if (this.renderer.getContext().isContextLost()) throw new Error("Chromium has lost its WebGL context");
    return this.renderer.domElement.toDataURL("image/png").split(",")[1];
  }

  private async enter(character: Character): Promise<void> {
    const name = character.character;
    const rig = JSON.stringify([character.joints, avatarOf(character) ?? character.figure]);
    if (this.group.get(name)?.rig === rig) return;
    this.leave(name);
    this.group.set(name, { figure: await this.figureFor(character), rig, joints: character.joints });
  }

  private async figureFor(character: Character): Promise<Figure> {
    const avatar = avatarOf(character);
    if (!avatar) return new Figure(character.joints, character.figure);
    const bytes = await new Blob(this.files.get(avatar.id)).arrayBuffer();
    return Figure.load(character.joints, avatar, bytes).catch((cause) => {
      throw new Error(`${avatar.name} did not load: ${(cause as Error).message}`, { cause });
    });
  }

  private leave(character: string): void {
    const { avatar } = this.group.get(character)?.figure ?? {};
    avatar?.object.removeFromParent();
    avatar?.dispose();
    this.group.delete(character);
  }

  /** A character is first shown with its first frame, so that the T-pose is never seen. */
  private pose(frame: Frame): void {
    const member = this.group.get(frame.character);
    if (!member) return;
    member.figure.apply((member.frame = frame));
    if (!member.figure.avatar.object.parent) this.scene.add(member.figure.avatar.object);
  }

  private async showProps(): Promise<void> {
    const holderOf = (name: string) => {
      const { joints, frame } = this.group.get(name) ?? {};
      return joints && frame && { joints, frame };
    };
    this.propGroup.show([...this.props.values()].flatMap((prop) => placeProp(prop, holderOf) ?? []));
    await this.propGroup.loaded();
    if (this.problem) throw new Error(this.problem);
  }
}
